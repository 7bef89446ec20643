"""Keeping the stores of the latest projects open, with what they have read."""

import contextlib
import threading
from collections.abc import Iterator
from pathlib import Path

from hookit_actors.stock._checkpoints.store import CheckpointStore

_MOST_IDLE = 8


class StorePool:
    """Any thread may use it. Two that want the same folder at once get one each, and its lock orders them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[CheckpointStore] = []  # the one that was used last comes last
        self._most_idle = _MOST_IDLE

    @contextlib.contextmanager
    def borrowed(self, folder: Path) -> Iterator[CheckpointStore]:
        with self._lock:
            store = next((each for each in reversed(self._idle) if each.folder == folder), None)
            if store:
                self._idle.remove(store)
        store = store or CheckpointStore(folder)
        try:
            yield store
        finally:
            with self._lock:
                self._idle.append(store)
            self._close_surplus()

    def close(self) -> None:
        self._most_idle = 0
        self._close_surplus()

    def _close_surplus(self) -> None:
        with self._lock:
            surplus = [self._idle.pop(0) for _ in range(len(self._idle) - self._most_idle)]
        for store in surplus:
            store.close()
