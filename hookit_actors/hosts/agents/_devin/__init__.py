"""Devin CLI. It needs an account, so this follows its documents and has not been run.

It has no set-up of its own: it calls through another agent's entries.
"""
