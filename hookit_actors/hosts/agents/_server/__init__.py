"""The server: one process for each user, with one Engine and the sessions of every agent.

The main thread accepts connections, and each is served by a thread of its own.
"""
