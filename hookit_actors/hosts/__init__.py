"""Adapters for agent hosts, and what the framework adapters share. Each framework is an optional extra."""

from hookit_actors.hosts._tools import Alias, UnguardedToolError

__all__ = ["Alias", "UnguardedToolError"]
