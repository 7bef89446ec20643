"""OpenCode's transcripts, which are all in one SQLite database."""

import contextlib
import datetime
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from hookit_actors import CatalogError
from hookit_actors._catalog.files import read_regular_file
from hookit_actors._catalog.parsing import parse
from hookit_actors.hosts.agents._common.settings_files import folder_in
from hookit_actors.hosts.agents._transcripts.database import DatabaseTranscript
from hookit_actors.hosts.agents._transcripts.records import (
    BAD_RECORD,
    AgentCall,
    RecordedCall,
    Unreadable,
    as_hooks_see_it,
    why_unreadable,
)

_CONFIG_NAMES = ("opencode.json", "opencode.jsonc")
_PARTS = """
    SELECT part.rowid, part.time_created, CAST(part.data AS BLOB)
    FROM part JOIN session ON session.id = part.session_id WHERE session.directory = ?
"""


class OpenCodeTranscript(DatabaseTranscript):
    agent = "opencode"
    file_pattern = "opencode*.db"
    directories_query = "SELECT DISTINCT directory FROM session WHERE id IN (SELECT session_id FROM part)"

    @classmethod
    def files(cls) -> Iterable[Path]:
        return (folder_in("XDG_DATA_HOME", "~/.local/share") / "opencode").glob(cls.file_pattern)

    def read_directory(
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


READER = OpenCodeTranscript
