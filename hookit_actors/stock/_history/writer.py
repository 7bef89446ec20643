"""Writing a history, which other processes may be writing, clearing or replacing too."""

import json
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path

from hookit_actors.stock._clock import expiry_time
from hookit_actors.stock._history import database
from hookit_actors.stock._history.entries import AnswerEntry, Entry, HookEntry
from hookit_actors.stock._history.files import HistoryError, HistoryFiles, Identity
from hookit_actors.stock._history.upgrade import upgrade
from hookit_actors.stock._sqlite import cause_of, is_damage

# With a write-ahead log, a reader holds up no writer, and a commit need not wait for the disk to be safe from a crash.
_SETTINGS = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA wal_autocheckpoint = 256;
PRAGMA journal_size_limit = 1048576;
PRAGMA cache_size = -256;
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = ON;
"""
_COLUMNS = [name for name in Entry._fields if name != "hooks"]
_NEXT_REVISION = "(SELECT coalesce(max(revision), 0) + 1 FROM evaluations)"
_ADD_ENTRY = f"""
INSERT INTO evaluations (revision, {", ".join(f'"{name}"' for name in _COLUMNS)})
VALUES ({_NEXT_REVISION}, {", ".join(f":{name}" for name in _COLUMNS)})
"""
_ADD_HOOK = f"""
INSERT INTO hooks (evaluation, position, {", ".join(HookEntry._fields)})
VALUES (?, ?, {", ".join("?" for _ in HookEntry._fields)})
"""
_SET_ANSWER = f"""
UPDATE evaluations
SET approved = :approved, answered_by = :answered_by, answered_at = :answered_at, revision = {_NEXT_REVISION}
"""
# A yes that was given beforehand is reported as soon as the call has passed.
_ADD_ALLOWANCE = f"""{_SET_ANSWER}
WHERE :approved AND id = (
    SELECT id FROM evaluations
    WHERE time > :answered_at - 60 AND outcome IN ('allow', 'change') AND approved IS NULL
        AND session = :session AND tool_name = :tool_name AND tool_call_id IS :tool_call_id AND input = :input
        AND EXISTS (SELECT 1 FROM hooks WHERE evaluation = id AND hooks.outcome = 'allow')
    ORDER BY time DESC
    LIMIT 1
)
"""
# A call need not have an id, so its input tells it from the session's other open questions.
_ADD_ANSWER = f"""{_SET_ANSWER}
WHERE id = (
    SELECT id FROM evaluations
    WHERE outcome = 'ask' AND approved IS NULL
        AND session = :session AND tool_name = :tool_name AND tool_call_id IS :tool_call_id
    ORDER BY input = :input OR changed_input IS :input DESC, id DESC
    LIMIT 1
)
"""
_LATEST_BEFORE = "SELECT max(time) FROM evaluations WHERE time < ?"
_DROP_OLDEST = "DELETE FROM evaluations WHERE id IN (SELECT id FROM evaluations ORDER BY id LIMIT 10)"
_SIZE = """
SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""


class Writer:
    """Opens the file when it first needs it. Its methods raise HistoryError if they could not write."""

    def __init__(
        self, files: HistoryFiles, *, max_age: float, max_bytes: int, on_damage: Callable[[Path], object]
    ) -> None:
        self._files = files
        self._max_age = max_age
        self._max_bytes = max_bytes
        self._on_damage = on_damage
        self._connection: sqlite3.Connection | None = None
        self._identity: Identity | None = None
        self._is_failing = False

    def add(self, entry: Entry | AnswerEntry) -> None:
        try:
            self._add_despite_damage(entry)
        except (sqlite3.Error, OSError, HistoryError, json.JSONDecodeError) as error:
            self._is_failing = True
            self.close()
            raise HistoryError(cause_of(error, expected="history")) from error
        if self._is_failing:
            self._is_failing = False
            self.close()  # The next connection waits for locks again.

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _add_despite_damage(self, entry: Entry | AnswerEntry) -> None:
        try:
            self._add(entry)
        except (sqlite3.Error, json.JSONDecodeError) as error:
            if not is_damage(error):
                raise
            self.close()
            if damaged := self._files.set_aside(self._identity):
                self._on_damage(damaged)
            self._add(entry)

    def _add(self, entry: Entry | AnswerEntry) -> None:
        connection = self._connect()
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if isinstance(entry, Entry):
                _add_entry(connection, entry)
            else:
                _add_answer(connection, entry)
            self._keep_in_bounds(connection)

    def _expiry(self, connection: sqlite3.Connection) -> float:
        def latest_before(moment: float) -> float | None:
            latest: float | None = connection.execute(_LATEST_BEFORE, (moment,)).fetchone()[0]
            return latest

        return expiry_time(time.time(), self._max_age, latest_before)

    def _keep_in_bounds(self, connection: sqlite3.Connection) -> None:
        connection.execute("DELETE FROM evaluations WHERE time < ?", (self._expiry(connection),))
        while _size(connection) > self._max_bytes:
            if not connection.execute(_DROP_OLDEST).rowcount:
                return

    def _connect(self) -> sqlite3.Connection:
        """The connection to the file that now has the name."""
        if self._connection is not None and self._files.identity() == self._identity:
            return self._connection
        self.close()
        with self._files.locked():
            if self._files.identity() is None:
                self._files.create()
            self._identity = self._files.identity()
            connection = self._connection = database.connect(self._files.database)
            if self._is_failing:  # A process that is stopped may hold the lock for hours, while Records pile up.
                connection.execute("PRAGMA busy_timeout = 0")
            version = database.version_of(connection)
            self._files.make_private()
            if version == 0:
                database.create_tables(connection)
            elif version < database.VERSION:
                upgrade(connection)
            connection.executescript(_SETTINGS)
            _size(connection)  # The first read opens the journal by its name, which must still be this database's.
            self._files.drop_damaged(before=self._expiry(connection))
        return connection


def _add_entry(connection: sqlite3.Connection, entry: Entry) -> None:
    values = entry._asdict()
    values["input"] = database.to_json(entry.input)
    values["changed_input"] = None if entry.changed_input is None else database.to_json(entry.changed_input)
    entry_id = connection.execute(_ADD_ENTRY, values).lastrowid
    connection.executemany(_ADD_HOOK, [(entry_id, position, *hook) for position, hook in enumerate(entry.hooks)])


def _add_answer(connection: sqlite3.Connection, answer: AnswerEntry) -> None:
    values = answer._asdict() | {"input": database.to_json(answer.input)}
    if not connection.execute(_ADD_ALLOWANCE, values).rowcount:
        connection.execute(_ADD_ANSWER, values)


def _size(connection: sqlite3.Connection) -> int:
    """The file's bytes once the transaction has ended."""
    size: int = connection.execute(_SIZE).fetchone()[0]
    return size
