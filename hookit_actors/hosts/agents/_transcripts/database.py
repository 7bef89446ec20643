"""Transcripts that are all in one SQLite database."""

import abc
import contextlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import ClassVar

from hookit_actors.hosts.agents._transcripts.records import RecordedCall, Unreadable

_SQLITE_MARK = b"SQLite format 3\0"


class DatabaseTranscript(abc.ABC):
    """The sessions of some directories, in one agent's database."""

    agent: ClassVar[str]

    file_pattern: ClassVar[str]
    """A glob for the name of such a database."""

    directories_query: ClassVar[str]
    """SQL that lists the directories of its sessions."""

    def __init__(self, file: Path, *, wanted: Callable[[str], bool] = lambda directory: True) -> None:
        """Raises sqlite3.Error if the file is not this agent's database."""
        self.file = file
        with self._connect() as database:
            directories = [str(directory) for (directory,) in database.execute(self.directories_query)]
        self.directories = list(filter(wanted, directories))

    @classmethod
    @abc.abstractmethod
    def files(cls) -> Iterable[Path]:
        """The user's databases."""

    @abc.abstractmethod
    def read_directory(
        self, database: sqlite3.Connection, directory: str, advance: Callable[[int], object]
    ) -> Iterator[RecordedCall | Unreadable]:
        """Yield the calls of the sessions that ran in this directory."""

    def read(self, advance: Callable[[int], object]) -> Iterator[RecordedCall | Unreadable]:
        try:
            with self._connect() as database:
                for directory in self.directories:
                    yield from self.read_directory(database, directory, advance)
        except sqlite3.Error as error:
            yield Unreadable(self.file, None, f"cannot be read: {error}")

    def _connect(self) -> contextlib.closing[sqlite3.Connection]:
        return contextlib.closing(sqlite3.connect(f"{self.file.absolute().as_uri()}?mode=ro", uri=True))


def is_database(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(_SQLITE_MARK)) == _SQLITE_MARK
