"""`"protocol": "claude"`: running a Claude Code command hook as a Hook's shell, whichever agent is at work."""
