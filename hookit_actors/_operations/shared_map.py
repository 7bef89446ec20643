"""A mapping that is cheap to copy, since every branch and subshell of a script gets a copy of the variables."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Generic, TypeVar

V = TypeVar("V")

_MAX_RECENT = 64


class SharedMap(Generic[V]):
    """Copies share the older entries, which nobody changes in place. Each copy has only the recent ones to itself."""

    __slots__ = ("_recent", "_shared")

    def __init__(self) -> None:
        self._shared: dict[str, V] = {}
        self._recent: dict[str, V] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._recent or name in self._shared

    def __setitem__(self, name: str, value: V) -> None:
        self._recent[name] = value

    def get(self, name: str) -> V | None:
        return self._recent[name] if name in self._recent else self._shared.get(name)

    def copy(self) -> SharedMap[V]:
        if len(self._recent) > _MAX_RECENT:
            self._shared = self._shared | self._recent
            self._recent = {}
        copy: SharedMap[V] = SharedMap()
        copy._shared = self._shared
        copy._recent = self._recent.copy()
        return copy

    def differences(self, other: SharedMap[V]) -> list[str]:
        """Return the names that the two do not have alike."""
        names: Iterable[str] = self._recent | other._recent
        if self._shared is not other._shared:
            names = self._shared | other._shared | self._recent | other._recent
        elif self._recent == other._recent:
            return []
        return [name for name in names if (name in self) != (name in other) or self.get(name) != other.get(name)]
