"""The file of durable state.

Version 1 is an SQLite database whose `user_version` is 1, with one row of JSON for each StateKey.
"""

import contextlib
import json
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from hookit_actors._model.state import Objects, StateKey, Values
from hookit_actors._model.text import printable
from hookit_actors.errors import EngineError

_VERSION = 1
_BUSY_SECONDS = 3.0
_RETRY_SECONDS = 0.01
_SESSION_LIFE_SECONDS = 90 * 24 * 3600  # since a session's object last changed; it may be resumed until then
_TABLE = """CREATE TABLE IF NOT EXISTS state (
    scope TEXT, owner TEXT, actor TEXT, key TEXT, value TEXT NOT NULL, changed_at REAL NOT NULL,
    PRIMARY KEY (scope, owner, actor, key)
) WITHOUT ROWID"""
_WHERE = "WHERE scope = ? AND owner = ? AND actor = ? AND key = ?"


class StateFile:
    """One connection to the file, made when first needed. Any number of them, in any processes, may share a file.

    Its methods raise EngineError, so a Hook that cannot count fails closed.
    """

    is_durable = True

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._opened: Objects = {}  # by the blocks that are open, which share one transaction

    @contextlib.contextmanager
    def open(self, key: StateKey) -> Iterator[Values]:
        with self._lock:
            is_outermost = not self._opened
            try:
                with self._errors():
                    if is_outermost:
                        self._connect().execute("BEGIN IMMEDIATE")  # the write lock, from before the read
                    if key not in self._opened:
                        self._opened[key] = self._select(key)
            except BaseException:
                if is_outermost:
                    self.close()
                raise
            try:
                yield self._opened[key]
            finally:
                if is_outermost:
                    self._commit()

    def read(self, key: StateKey) -> Values:
        """The object as it was last saved. This waits for no writer, and makes no file."""
        with self._lock, self._errors():
            if not self._path.exists():
                return {}
            self._connect()
            return self._select(key)

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None
            self._opened = {}

    def _select(self, key: StateKey) -> Values:
        assert self._connection
        row = self._connection.execute(f"SELECT value FROM state {_WHERE}", _columns(key)).fetchone()
        values: Values = json.loads(row[0]) if row else {}
        return values

    def _commit(self) -> None:
        try:
            with self._errors():
                assert self._connection
                for key, values in self._opened.items():
                    if values:
                        row = (*_columns(key), json.dumps(values), time.time())
                        self._connection.execute("REPLACE INTO state VALUES (?, ?, ?, ?, ?, ?)", row)
                    else:
                        self._connection.execute(f"DELETE FROM state {_WHERE}", _columns(key))
                self._connection.execute("COMMIT")
        except BaseException:
            self.close()  # which rolls back
            raise
        self._opened = {}

    def _connect(self) -> sqlite3.Connection:
        """Deleting the file is how a user starts afresh, so a connection to one that is gone is not used."""
        with contextlib.suppress(FileNotFoundError):
            if self._connection and self._path.stat().st_ino == self._inode:
                return self._connection
        self.close()
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # SQLite gives its journal the file's mode. Opening a file that exists would drop this process's locks on it.
        with contextlib.suppress(FileExistsError):
            self._path.touch(mode=0o600, exist_ok=False)
        self._inode = self._path.stat().st_ino
        connection = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            self._set_up(connection)
        except BaseException:
            connection.close()
            raise
        self._connection = connection
        return connection

    def _set_up(self, connection: sqlite3.Connection) -> None:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > _VERSION:
            raise ValueError(f"it has version {version}, from a later release")
        if version == 0:
            _use_write_ahead_log(connection)
            connection.execute(_TABLE)
            connection.execute(f"PRAGMA user_version = {_VERSION}")
        connection.execute("PRAGMA synchronous = NORMAL")

    def drop_old_sessions(self) -> None:
        with self._lock, self._errors():
            if self._path.exists():
                oldest = time.time() - _SESSION_LIFE_SECONDS
                self._connect().execute("DELETE FROM state WHERE scope = 'session' AND changed_at < ?", (oldest,))

    @contextlib.contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, TypeError, ValueError) as error:
            raise EngineError(f"the state in {printable(self._path)} cannot be used: {printable(error)}") from error


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for this lock, which two processes that make the file at once both want."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(_RETRY_SECONDS)


def _columns(key: StateKey) -> tuple[str, ...]:
    """SQLite takes no lone surrogate, which an id or a folder's name may hold."""
    return tuple(part.encode(errors="backslashreplace").decode() for part in key)
