"""Bringing a history of version 1 up to date, which takes the secrets out of its entries."""

import json
import sqlite3
from typing import Any

from hookit_actors.stock._cleaning import SecretCleaner
from hookit_actors.stock._history import database

_TEXTS = ("session", "group", "agent", "project", "cwd", "tool_name", "tool_call_id", "fault", "answered_by")
_INPUTS = ("input", "changed_input")
_NEXT_ROWS = "SELECT * FROM evaluations WHERE id > ? ORDER BY id LIMIT 500"
_UPDATE = f"""
UPDATE evaluations SET {", ".join(f'"{name}" = :{name}' for name in (*_TEXTS, *_INPUTS))} WHERE id = :id
"""


def upgrade(connection: sqlite3.Connection) -> None:
    """Clean every entry, or none. The caller holds the files' lock."""
    connection.execute("PRAGMA secure_delete = ON")  # Otherwise the old text would stay in the file's free space.
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        last_id = 0
        while rows := connection.execute(_NEXT_ROWS, (last_id,)).fetchall():
            connection.executemany(_UPDATE, [new for row in rows if (new := cleaned_row(row)) != dict(row)])
            last_id = rows[-1]["id"]
        connection.execute(f"PRAGMA user_version = {database.VERSION}")
    connection.execute("VACUUM")  # Pages that were split earlier still hold copies of rows.
    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def cleaned_row(row: sqlite3.Row) -> dict[str, Any]:
    """A row of version 1, as version 2 would have stored it."""
    cleaner = SecretCleaner()
    values = dict(row)
    for name in _TEXTS:
        values[name] = cleaner.optional(row[name])
    for name in _INPUTS:
        if row[name] is not None:
            values[name] = database.to_json(cleaner.input(row["tool_name"] or "", json.loads(row[name])))
    return values
