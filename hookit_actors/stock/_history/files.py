"""A history's files on disk."""

import contextlib
import fcntl
import glob
import itertools
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hookit_actors import HookitError
from hookit_actors.stock._locks import lock_file

FILE_NAME = "hookit-history.sqlite"
"""The agents' history, in the agent directory."""

_PRIVATE = 0o600


class HistoryError(HookitError):
    """The file cannot serve as a history. The text says why."""


class Identity(NamedTuple):
    """Tells a file from another that has taken its name."""

    device: int
    inode: int


class HistoryFiles:
    """The database, and the files beside it that are named after it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.database = Path(os.path.realpath(os.path.expanduser(path)))  # SQLite follows links too.
        self._journals = (self._beside("wal"), self._beside("shm"))
        self._off = self._beside("off")
        self._lock = self._beside("lock")

    def identity(self) -> Identity | None:
        """None if there is no database."""
        try:
            status = self.database.stat()
        except FileNotFoundError:
            return None
        if not stat.S_ISREG(status.st_mode):
            raise HistoryError("it is not a regular file")
        return Identity(status.st_dev, status.st_ino)

    def is_off(self) -> bool:
        return os.path.lexists(self._off)

    def switch_off(self) -> None:
        self._off.parent.mkdir(parents=True, exist_ok=True)
        self._off.touch(_PRIVATE)

    def switch_on(self) -> None:
        self._off.unlink(missing_ok=True)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Held while the database is made, opened for writing or taken away, which SQLite's locks do not cover."""
        self._lock.parent.mkdir(parents=True, exist_ok=True)
        with lock_file(self._lock) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield

    @contextlib.contextmanager
    def kept_in_place(self) -> Iterator[bool]:
        """Held by a reader, which could otherwise pair a cleared database with the next one's journal.

        It yields whether there is a database.
        """
        if self.identity() is None:  # This comes first, since a writer makes the lock before the database.
            yield False
            return
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(FileNotFoundError):  # No writer has been here.
                fcntl.flock(stack.enter_context(self._lock.open("rb")), fcntl.LOCK_SH)
            yield self.identity() is not None

    def create(self) -> None:
        """Make an empty database. SQLite gives its journals the same mode. The caller holds the lock."""
        for journal in self._journals:  # Those of a deleted database would damage this one.
            journal.unlink(missing_ok=True)
        self.database.touch(_PRIVATE, exist_ok=False)

    def make_private(self) -> None:
        for path in (self.database, *self._journals):
            with contextlib.suppress(FileNotFoundError):
                path.chmod(_PRIVATE)

    def set_aside(self, identity: Identity | None) -> Path | None:
        """Rename a damaged database, and return its new name. None if another process already has."""
        with self.locked():
            if identity is None or self.identity() != identity:
                return None
            self.make_private()
            names = (self._beside("damaged" if number == 1 else f"damaged-{number}") for number in itertools.count(1))
            damaged = next(name for name in names if not os.path.lexists(name))
            with contextlib.suppress(FileNotFoundError):  # The latest entries may be in the journal alone.
                self._beside("wal").replace(f"{damaged}-wal")
            return self.database.replace(damaged)

    def clear(self) -> None:
        """Deleting the files also works on a full disk and on a damaged database. Writers then start a new one."""
        with self.locked():
            for path in (self.database, *self._journals, *self._damaged()):
                path.unlink(missing_ok=True)

    def drop_damaged(self, *, before: float) -> None:
        """Delete the damaged files that were last written before this time. The caller holds the lock."""
        for path in self._damaged():
            if path.lstat().st_mtime < before:
                path.unlink()

    def _damaged(self) -> list[Path]:
        return list(self.database.parent.glob(f"{glob.escape(self.database.name)}-damaged*"))

    def _beside(self, suffix: str) -> Path:
        return Path(f"{self.database}-{suffix}")
