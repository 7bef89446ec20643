"""The stored format, and opening a file that has it."""

import json
import sqlite3
from pathlib import Path
from typing import Any

from hookit_actors.stock._history.files import HistoryError

VERSION = 2
"""Version 1 has the same tables, but its texts were cleaned only by the session's own `redact` patterns."""

_APPLICATION_ID = int.from_bytes(b"HKIT")
_LOCK_TIMEOUT_SECONDS = 3.0  # Less than an Engine that closes waits for an Observer.

# The columns are the fields of `Entry` and `HookEntry`. An Evaluation's `revision` becomes the highest whenever it is
# added or answered, which lets a reader follow both. `origin` tells that reader when a new file has taken the name.
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE origin AS SELECT hex(randomblob(8)) AS id;
CREATE TABLE evaluations (
    id INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL UNIQUE,
    time REAL NOT NULL,
    session TEXT NOT NULL,
    "group" TEXT,
    agent TEXT,
    project TEXT NOT NULL,
    project_key TEXT NOT NULL,
    cwd TEXT NOT NULL,
    event TEXT NOT NULL,
    tool_name TEXT,
    tool_call_id TEXT,
    input TEXT NOT NULL,
    changed_input TEXT,
    outcome TEXT NOT NULL,
    fault TEXT,
    duration_ms REAL NOT NULL,
    approved INTEGER,
    answered_by TEXT,
    answered_at REAL
);
CREATE INDEX evaluations_by_time ON evaluations (time);
CREATE INDEX open_questions ON evaluations (session) WHERE outcome = 'ask' AND approved IS NULL;
CREATE TABLE hooks (
    evaluation INTEGER NOT NULL REFERENCES evaluations ON DELETE CASCADE,
    position INTEGER NOT NULL,
    ref TEXT NOT NULL,
    outcome TEXT NOT NULL,
    code INTEGER,
    cause TEXT,
    duration_ms REAL NOT NULL,
    action TEXT,
    reacts_to TEXT,
    PRIMARY KEY (evaluation, position)
) WITHOUT ROWID;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""


def connect(path: Path) -> sqlite3.Connection:
    """Never creates the file."""
    connection = sqlite3.connect(
        f"{path.as_uri()}?mode=rw",
        uri=True,
        timeout=_LOCK_TIMEOUT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
    connection.row_factory = sqlite3.Row
    return connection


def version_of(connection: sqlite3.Connection) -> int:
    """The format's version, or 0 for a database that is still empty. Raises HistoryError for one to leave alone."""
    application_id, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not (application_id or version or tables):
        return 0
    if application_id != _APPLICATION_ID:
        raise HistoryError("it is another program's database")
    if not 1 <= version <= VERSION:
        raise HistoryError(f"it has version {version} of the format, which needs a later hookit-actors")
    return int(version)


def create_tables(connection: sqlite3.Connection) -> None:
    connection.executescript(_SCHEMA)


def to_json(value: dict[str, Any]) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
