"""The agents' own transcripts, read as the tool calls that Hooks would have seen."""
