"""What each stage decides, as pure functions."""
