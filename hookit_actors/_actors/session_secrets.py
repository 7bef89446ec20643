"""The values that HookActors have told a session to hide."""

import threading
from collections.abc import Iterable

from hookit_actors.errors import EngineError

_adding = threading.Lock()


class SessionSecrets:
    """It only grows, and lives only in memory. Any thread may use it."""

    __slots__ = ("is_used", "values")

    def __init__(self) -> None:
        self.values: tuple[str, ...] = ()
        self.is_used = False  # An actor looks for secrets, so it may find the first one during any Event.

    def add(self, values: Iterable[str]) -> None:
        new = set(values)
        if isinstance(values, str) or not all(isinstance(value, str) and value for value in new):
            raise EngineError("add_secrets takes a list of strings, none of them empty")
        with _adding:
            self.is_used = True
            self.values += tuple(new.difference(self.values))
