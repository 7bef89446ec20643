"""Sharing between groups, then between a group's sessions."""

from collections import OrderedDict, deque
from typing import Generic, TypeVar

T = TypeVar("T")
Lane = tuple[str | int, int]  # a group's name and a session's number; a session without a group has its number twice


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
        return held < self._half and self.held < self.capacity - (self.capacity // 8 if held else 0)

    def may_take(self, lane: Lane) -> bool:
        group, session = lane
        if group != session and session in self._sessions and self._groups[group] >= self._half - self._half // 4:
            return False
        return self.group_may_take(group)

    def change(self, lane: Lane, by: int) -> None:
        self.held += by
        for counts, key in ((self._groups, lane[0]), (self._sessions, lane[1])):
            if count := counts.pop(key, 0) + by:
                counts[key] = count


class FairQueue(Generic[T]):
    """First in, first out for one session; in turn between sessions and between groups."""

    def __init__(self) -> None:
        self._groups: OrderedDict[str | int, OrderedDict[int, deque[T]]] = OrderedDict()
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def put(self, lane: Lane, item: T) -> None:
        self._groups.setdefault(lane[0], OrderedDict()).setdefault(lane[1], deque()).append(item)
        self._size += 1

    def remove(self, lane: Lane, item: T) -> None:
        sessions = self._groups[lane[0]]
        sessions[lane[1]].remove(item)
        self._size -= 1
        if not sessions[lane[1]]:
            del sessions[lane[1]]
        if not sessions:
            del self._groups[lane[0]]

    def take(self, shares: Shares | None = None) -> T | None:
        """The next item, passing over lanes that have had their share."""
        for group, sessions in self._groups.items():
            if shares is None or shares.group_may_take(group):
                for session, items in sessions.items():
                    if shares is None or shares.may_take((group, session)):
                        item = items[0]
                        sessions.move_to_end(session)
                        self._groups.move_to_end(group)
                        self.remove((group, session), item)
                        return item
        return None
