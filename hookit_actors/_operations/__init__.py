"""What a tool call does. Helper processes import this package, so it needs only the standard library."""
