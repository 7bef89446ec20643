"""Adapters for agent hosts, and what the framework adapters share. Each framework is an optional extra."""

from hookit_actors.hosts._frameworks.errors import PromptBlockedError
from hookit_actors.hosts._tools import Alias, UnguardedToolError

__all__ = ["Alias", "PromptBlockedError", "UnguardedToolError"]
