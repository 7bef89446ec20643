"""The lock beside a history."""

import fcntl
import os

from hookit_actors.stock._history.files import HistoryFiles


def test_the_lock_is_freed_even_if_the_host_forked_while_it_was_held(tmp_path, monkeypatch):
    inherited = []
    flock = fcntl.flock

    def lock_and_fork(descriptor, operation):
        flock(descriptor, operation)
        inherited.append(os.dup(descriptor))  # A fork's copy shares the lock in just this way.

    with monkeypatch.context() as patch:
        patch.setattr(fcntl, "flock", lock_and_fork)
        with HistoryFiles(tmp_path / "history").locked():
            pass
    try:
        assert inherited
        with open(tmp_path / "history-lock") as lock:
            flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # Raises if it is still held.
    finally:
        for descriptor in inherited:
            os.close(descriptor)
