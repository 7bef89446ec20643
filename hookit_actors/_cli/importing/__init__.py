"""`hookit import`: from Claude Code's settings to the entries of a draft."""
