"""An agent that finds us in several files sends each Event once through each. Only the first to arrive is judged."""

import collections
import hashlib
import threading

_REMEMBERED = 4096


class Repeats:
    """For any thread. It goes by what arrives and not by settings, so an entry that is switched off hides nothing."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._owners: collections.OrderedDict[tuple[str, bytes], set[str]] = collections.OrderedDict()

    def is_repeat(self, *, entry_owner: str, event: str, payload: bytes) -> bool:
        """Whether this payload has just come through another agent's entry. Through the same one, it is a new Event."""
        key = (event, hashlib.sha256(payload).digest())
        with self._lock:
            owners = self._owners.pop(key, set())
            is_repeat = bool(owners) and entry_owner not in owners
            self._owners[key] = {*owners, entry_owner} if is_repeat else {entry_owner}
            if len(self._owners) > _REMEMBERED:
                self._owners.popitem(last=False)
        return is_repeat
