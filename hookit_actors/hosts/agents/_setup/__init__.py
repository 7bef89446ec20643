"""Registering the client with an agent, and finding out whether it is in force."""
