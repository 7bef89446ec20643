"""Every error that this package raises on purpose."""

from collections.abc import Iterable

__all__ = ["CatalogError", "EngineError", "EventError", "HookitError"]


class HookitError(Exception):
    """The root of all our errors."""


class CatalogError(HookitError):
    """A Catalog cannot be used. `problems` has one line for each thing to mend."""

    def __init__(self, problems: str | Iterable[str]) -> None:
        self.problems = (problems,) if isinstance(problems, str) else tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(self.problems)


class EventError(HookitError):
    """An Event, its context or a serialised Outcome is malformed."""


class EngineError(HookitError):
    """An Engine or a session was set up or used wrongly."""
