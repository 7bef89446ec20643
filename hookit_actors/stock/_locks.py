"""Lock files, by which several processes take turns at a database."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def lock_file(path: Path) -> Iterator[int]:
    """Yield a descriptor to `flock`, and free that lock afterwards. A new file is private."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield descriptor
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # Closing is not enough if a fork of the host has the descriptor too.
        os.close(descriptor)
