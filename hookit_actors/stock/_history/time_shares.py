"""Sharing the History's one thread, so that a group's slow `redact` patterns cannot crowd out the others' entries."""

import time
from collections import OrderedDict
from collections.abc import Hashable

_ALLOWED_SECONDS = 5.0
_MOST_OWED_SECONDS = 30.0  # A process that was stopped meanwhile must not owe all that time.
_SHARE = 0.1  # An owner earns back this part of the time that passes.


class TimeShares:
    """How much time the patterns of each owner, a group or a session, have lately taken."""

    def __init__(self) -> None:
        self._paid_off_at: OrderedDict[Hashable, float] = OrderedDict()  # the owner that was charged last comes last

    def is_used_up(self, owner: Hashable) -> bool:
        return self._owed(owner) > _ALLOWED_SECONDS

    def charge(self, owner: Hashable, seconds: float) -> None:
        now = time.monotonic()
        owed = min(self._owed(owner) + seconds, _MOST_OWED_SECONDS)
        self._paid_off_at[owner] = now + owed / _SHARE
        self._paid_off_at.move_to_end(owner)
        while self._paid_off_at and next(iter(self._paid_off_at.values())) <= now:
            self._paid_off_at.popitem(last=False)

    def _owed(self, owner: Hashable) -> float:
        now = time.monotonic()
        return max(0.0, self._paid_off_at.get(owner, now) - now) * _SHARE
