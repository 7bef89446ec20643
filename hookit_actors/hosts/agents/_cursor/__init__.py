"""Cursor, its editor and its CLI. It needs an account, so this follows its documents and has not been run."""
