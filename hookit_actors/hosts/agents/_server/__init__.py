"""The server: one Engine, and the sessions of every agent in one world. `_client/world.py` says what a world is.

The main thread accepts connections and sends their signs of life. Each connection is served by a thread of its own.
"""
