"""The thread that loads Catalogs, so that a large one delays no other session's Events."""

import threading
from collections import Counter
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor

_MAX_QUEUED = 1000


class Loader:
    """Runs requests in order, on one thread. Each holds a key, such as its session, until it has run.

    A later request for a held key is queued too, so a client can open a session and use it without waiting in between.
    """

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(max_workers=1, thread_name_prefix="loader")
        self._room = threading.Semaphore(_MAX_QUEUED)
        self._held: Counter[Hashable] = Counter()
        self._lock = threading.Lock()

    def holds(self, key: Hashable) -> bool:
        with self._lock:
            return key in self._held

    def submit(self, key: Hashable, work: Callable[[], object]) -> Future[object]:
        """Blocks while the queue is full, which slows the client down."""
        self._room.acquire()
        with self._lock:
            self._held[key] += 1
        return self._executor.submit(self._run, key, work)

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)

    def _run(self, key: Hashable, work: Callable[[], object]) -> object:
        try:
            return work()
        finally:
            with self._lock:
                self._held[key] -= 1
                if not self._held[key]:
                    del self._held[key]
            self._room.release()
