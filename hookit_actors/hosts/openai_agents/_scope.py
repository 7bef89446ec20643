"""The guarded run that the current task belongs to. Guarded tools belong to no run, and find theirs here."""

from contextvars import ContextVar

from hookit_actors.hosts._arguments import Schema
from hookit_actors.hosts._frameworks.guard import Guard
from hookit_actors.hosts.openai_agents._approvals import Approvals


class Scope:
    """A guarded run, with the runs that its tools start."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self.approvals = Approvals(guard)
        self.schemas: dict[str, Schema] = {}
        """Of the tools seen so far, by name."""

        self.listed: dict[int, bool] = {}
        """By the identity of an agent: whether `schemas` has all its tools yet."""

        self.errors: dict[str, BaseException] = {}
        """By call id: the exceptions that the SDK has turned into strings."""


SCOPE: ContextVar[Scope] = ContextVar("hookit_scope")
