"""Sharing between groups, then between a group's sessions."""

from collections import OrderedDict
from typing import Generic, TypeVar

from hookit_actors._model.lane import Lane as Lane

T = TypeVar("T")


class Shares:
    """Counts who holds how much of something limited.

    Taking turns is not enough where a holder may never give back. So a group gets at most half, and the last part,
    of the whole and of a group's half, is kept for those who hold nothing yet.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.held = 0
        self._half = max(1, capacity // 2)
        self._groups: dict[str | int, int] = {}
        self._sessions: dict[str | int, int] = {}

    def group_may_take(self, group: str | int) -> bool:
        held = self._groups.get(group, 0)
        kept_for_others = self.capacity // 8 if held else 0
        return held < self._half and self.held < self.capacity - kept_for_others

    def may_take(self, lane: Lane) -> bool:
        group, session = lane
        shares_a_group = group != session
        if shares_a_group and session in self._sessions and self._groups.get(group, 0) >= self._half - self._half // 4:
            return False
        return self.group_may_take(group)

    def change(self, lane: Lane, by: int) -> None:
        group, session = lane
        self.held += by
        if count := self._groups.pop(group, 0) + by:
            self._groups[group] = count
        if count := self._sessions.pop(session, 0) + by:
            self._sessions[session] = count


class FairQueue(Generic[T]):
    """First in, first out for one session; in turn between sessions and between groups."""

    def __init__(self) -> None:
        # A session's items are kept by identity, so that any of them can be removed at once.
        self._groups: OrderedDict[str | int, OrderedDict[int, OrderedDict[int, T]]] = OrderedDict()
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def put(self, lane: Lane, item: T) -> None:
        """The same object must not wait twice."""
        group, session = lane
        sessions = self._groups.setdefault(group, OrderedDict())
        sessions.setdefault(session, OrderedDict())[id(item)] = item
        self._size += 1

    def remove(self, lane: Lane, item: T) -> None:
        group, session = lane
        self._remove(group, session, item)

    def take(self, shares: Shares | None = None) -> T | None:
        """The next item, passing over lanes that have had their share."""
        for group, sessions in self._groups.items():
            if shares is not None and not shares.group_may_take(group):
                continue
            for session, items in sessions.items():
                if shares is None or shares.may_take(Lane(group, session)):
                    item = next(iter(items.values()))
                    sessions.move_to_end(session)
                    self._groups.move_to_end(group)
                    self._remove(group, session, item)
                    return item
        return None

    def _remove(self, group: str | int, session: int, item: T) -> None:
        sessions = self._groups[group]
        del sessions[session][id(item)]
        self._size -= 1
        if not sessions[session]:
            del sessions[session]
        if not sessions:
            del self._groups[group]
