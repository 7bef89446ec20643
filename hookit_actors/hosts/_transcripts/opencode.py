"""OpenCode's transcripts, which are all in one SQLite database."""

import contextlib
import datetime
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import ClassVar

import attrs

from hookit_actors import CatalogError
from hookit_actors._catalog.files import read_regular_file
from hookit_actors._catalog.parsing import parse
from hookit_actors.hosts._transcripts.records import (
    BAD_RECORD,
    AgentCall,
    RecordedCall,
    Unreadable,
    as_hooks_see_it,
    why_unreadable,
)
from hookit_actors.hosts.agents._setup.registration import folder_in

_SQLITE_MARK = b"SQLite format 3\0"
_CONFIG_NAMES = ("opencode.json", "opencode.jsonc")
_PARTS = """
    SELECT part.rowid, part.time_created, CAST(part.data AS BLOB)
    FROM part JOIN session ON session.id = part.session_id WHERE session.directory = ?
"""


def databases() -> Iterable[Path]:
    return folder_in("XDG_DATA_HOME", "~/.local/share").glob("opencode/opencode*.db")


def is_database(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(_SQLITE_MARK)) == _SQLITE_MARK


def directories_in(file: Path) -> list[str]:
    """Those of its sessions. Raises sqlite3.Error."""
    with _connect(file) as database:
        rows = database.execute("SELECT DISTINCT directory FROM session WHERE id IN (SELECT session_id FROM part)")
        return [str(directory) for (directory,) in rows]


def _connect(file: Path) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True))


@attrs.frozen
class OpenCodeTranscript:
    """The sessions of some directories."""

    agent: ClassVar[str] = "opencode"
    file: Path
    directories: list[str]

    def read(self, advance: Callable[[int], object]) -> Iterator[RecordedCall | Unreadable]:
        try:
            with _connect(self.file) as database:
                for directory in self.directories:
                    yield from self._read_directory(database, directory, advance)
        except sqlite3.Error as error:
            yield Unreadable(self.file, None, f"cannot be read: {error}")

    def _read_directory(
        self, database: sqlite3.Connection, directory: str, advance: Callable[[int], object]
    ) -> Iterator[RecordedCall | Unreadable]:
        payload = {"mcp_servers": list(_mcp_servers(Path(directory)))}
        for row, milliseconds, data in database.execute(_PARTS, (directory,)):
            try:
                advance(len(data))
                part = json.loads(data)
                # A pending call's input is still arriving, and it has not been shown to any hook.
                if part["type"] != "tool" or part["state"].get("status") == "pending":
                    continue
                call = AgentCall(
                    name=part["tool"],
                    arguments=part["state"]["input"],
                    id=part.get("callID"),
                    time=_iso_time(milliseconds),
                    directory=directory,
                    payload=payload,
                )
                yield from as_hooks_see_it(self.agent, call, self.file, row)
            except (*BAD_RECORD, OverflowError) as error:
                yield Unreadable(self.file, row, why_unreadable(error))


def _iso_time(milliseconds: int) -> str:
    time = datetime.datetime.fromtimestamp(milliseconds / 1000, datetime.UTC)
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _mcp_servers(directory: Path) -> Iterator[str]:
    """The database does not say which tools are an MCP server's, so this goes by the settings as they are now."""
    folders = [folder_in("XDG_CONFIG_HOME", "~/.config") / "opencode"]
    for folder in (directory, *directory.parents):
        folders += [folder, folder / ".opencode"]
    files = [folder / name for folder in folders for name in _CONFIG_NAMES]
    if named := os.environ.get("OPENCODE_CONFIG"):
        files.append(Path(named))
    for file in files:
        with contextlib.suppress(CatalogError, *BAD_RECORD):
            yield from parse(read_regular_file(file), str(file))["mcp"].keys()
