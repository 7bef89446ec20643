"""The helper process that runs tasks which could run away, one at a time. The kernel ends it when its time is up."""

import contextlib
import os
import pickle
import resource
import signal
import time
from io import BufferedReader, BufferedWriter

from hookit_actors._process.tasks import Prepared, Raised, Returned, Task, TimeLimit, WorkerSettings

_HEADER_BYTES = 4  # as in `channel`, whose imports would add half to the time that a restart takes
_MAX_MEMORY_BYTES = 2**30
_STATM_DATA_PAGES = 5  # the column
_NO_LIMIT = TimeLimit(0)


def _receive(host: BufferedReader) -> bytes:
    """The next message, which is empty if the host has gone."""
    size = int.from_bytes(host.read(_HEADER_BYTES))
    return host.read(size)


def _send(host: BufferedWriter, message: bytes) -> None:
    host.write(len(message).to_bytes(_HEADER_BYTES))
    host.write(message)
    host.flush()


def _set_limit(limit: TimeLimit) -> None:
    signal.setitimer(signal.ITIMER_REAL, limit.seconds)
    signal.setitimer(signal.ITIMER_PROF, limit.cpu_seconds)


def _perform(request: bytes, settings: WorkerSettings, host: BufferedWriter) -> bytes:
    """Run a pickled Task, and return the pickled reply."""
    try:
        task: Task[object] = pickle.loads(request)
        _set_limit(settings.prepare_limit)
        task.prepare()
        if settings.reports_prepared:
            _send(host, pickle.dumps(Prepared(time.monotonic())))
        _set_limit(settings.run_limit)
        value = task.run()
        _set_limit(_NO_LIMIT)
        return pickle.dumps(Returned(value))
    except Exception as error:
        _set_limit(_NO_LIMIT)
        return pickle.dumps(Raised(type(error).__name__))


def _limit_memory() -> None:
    """The limit is on top of what is mapped already: a free-threaded Python reserves a gigabyte as it starts."""
    mapped = 0
    with contextlib.suppress(OSError), open("/proc/self/statm", "rb") as counts:
        mapped = int(counts.read().split()[_STATM_DATA_PAGES]) * resource.getpagesize()
    with contextlib.suppress(ValueError, OSError):  # There is a lower limit already, or the system has none.
        resource.setrlimit(resource.RLIMIT_DATA, (mapped + _MAX_MEMORY_BYTES,) * 2)


def main() -> None:
    _limit_memory()
    with open(0, "rb") as requests, open(0, "wb", closefd=False) as replies:
        settings: WorkerSettings = pickle.loads(_receive(requests))
        os.nice(max(0, settings.niceness - os.nice(0)))
        while request := _receive(requests):
            _send(replies, _perform(request, settings, replies))
