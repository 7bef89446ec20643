"""Reading a history. It needs no writer, and holds up none that has the file open."""

import contextlib
import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from hookit_actors.stock._history import database
from hookit_actors.stock._history.entries import STOPS, Entry, HookEntry
from hookit_actors.stock._history.files import HistoryError, HistoryFiles
from hookit_actors.stock._history.upgrade import cleaned_row, upgrade
from hookit_actors.stock._sqlite import cause_of

_PAGE = 200  # Entries are read a page at a time, since a query left open would make the journal grow.
_POLL_SECONDS = 0.2
_IS_WANTED_HOOK = """(
    :hooks = '[]'
    OR EXISTS (SELECT 1 FROM json_each(:hooks) WHERE substr('/' || ref, -length(value) - 1) = '/' || value)
)"""
_IS_IN_SCOPE = """
    time >= :since
    AND (:agents = '[]' OR lower(agent) IN (SELECT value FROM json_each(:agents)))
    AND (:project_keys = '[]' OR project_key IN (SELECT value FROM json_each(:project_keys)))
"""
_IS_WANTED = f"""
    {_IS_IN_SCOPE}
    AND (:passes OR evaluations.outcome != 'pass')
    AND (:hooks = '[]' OR EXISTS (
        SELECT 1 FROM hooks WHERE evaluation = id AND {_IS_WANTED_HOOK} AND (:passes OR hooks.outcome != 'pass')
    ))
"""
_BY_TIME = f"""
SELECT * FROM evaluations WHERE (time, id) > (:time, :id) AND revision <= :latest AND {_IS_WANTED}
ORDER BY time, id LIMIT {_PAGE}
"""
_BY_REVISION = f"""
SELECT * FROM evaluations WHERE revision > :seen AND revision <= :latest AND {_IS_WANTED}
ORDER BY revision LIMIT {_PAGE}
"""
_SUMMARY = f"""
SELECT
    ref,
    count(*) AS applied,
    sum(hooks.outcome IN {STOPS}) AS stopped,
    sum(hooks.outcome = 'ask') AS asked,
    sum(hooks.outcome = 'allow' OR (hooks.outcome = 'ask' AND approved IS 1)) AS approved,
    sum(hooks.outcome = 'change') AS changed,
    sum(hooks.outcome = 'warn') AS warned,
    sum(hooks.outcome = 'log') AS logged,
    count(cause) AS errors,
    round(sum(hooks.duration_ms), 3) AS total_ms,
    round(avg(hooks.duration_ms), 3) AS mean_ms,
    max(hooks.duration_ms) AS longest_ms
FROM evaluations JOIN hooks ON evaluation = id
WHERE {_IS_IN_SCOPE} AND {_IS_WANTED_HOOK}
GROUP BY ref
ORDER BY sum(hooks.outcome != 'pass') DESC, total_ms DESC, ref
"""


class HistoryQuery(NamedTuple):
    """Which entries are wanted. An empty list leaves nothing out."""

    since: float = 0.0
    hooks: Sequence[str] = ()  # references, or their last names
    agents: Sequence[str] = ()
    project_keys: Sequence[str] = ()
    passes: bool = False


class HookSummary(NamedTuple):
    """How often one Hook applied, what came of it, and what it cost."""

    ref: str
    applied: int
    stopped: int
    asked: int
    approved: int  # of those that were asked
    changed: int
    warned: int
    logged: int
    errors: int  # of all its failures, those in which it could not answer
    total_ms: float
    mean_ms: float
    longest_ms: float


class RecordedProject(NamedTuple):
    key: str
    path: str


class Reader:
    """Holds the file open only while it reads. A history that does not exist is empty. Raises HistoryError."""

    def __init__(self, files: HistoryFiles) -> None:
        self._files = files
        self._has_tried_upgrade = False

    def entries(self, query: HistoryQuery) -> Iterator[Entry]:
        """The oldest first."""
        return self._entries_up_to(self._latest_revision(), query)

    def follow(self, query: HistoryQuery) -> Iterator[Entry]:
        """The entries so far, and then for ever each that is added or answered."""
        origin = self._origin()
        seen = self._latest_revision()
        yield from self._entries_up_to(seen, query)
        while True:
            time.sleep(_POLL_SECONDS)
            if (current := self._origin()) != origin:  # The history was cleared, and revisions start again.
                origin = current
                seen = 0
            latest = self._latest_revision()
            while page := self._page(_BY_REVISION, query, seen=seen, latest=latest):
                yield from (each.entry for each in page)
                seen = page[-1].revision
            seen = max(seen, latest)

    def count(self, query: HistoryQuery) -> int:
        rows = self._rows(f"SELECT count(*) FROM evaluations WHERE {_IS_WANTED}", query)
        return rows[0][0] if rows else 0

    def summary(self, query: HistoryQuery) -> list[HookSummary]:
        """Passes always count. The Hook that fired most is first."""
        return [HookSummary(**row) for row in self._rows(_SUMMARY, query)]

    def projects(self) -> list[RecordedProject]:
        return [RecordedProject(*row) for row in self._rows("SELECT DISTINCT project_key, project FROM evaluations")]

    def hook_refs(self) -> list[str]:
        return [row["ref"] for row in self._rows("SELECT DISTINCT ref FROM hooks")]

    def agents(self) -> list[str]:
        return [row["agent"] for row in self._rows("SELECT DISTINCT agent FROM evaluations WHERE agent NOT NULL")]

    def _entries_up_to(self, latest: int, query: HistoryQuery) -> Iterator[Entry]:
        page = self._page(_BY_TIME, query, time=query.since, id=0, latest=latest)
        while page:
            yield from (each.entry for each in page)
            page = self._page(_BY_TIME, query, time=page[-1].entry.time, id=page[-1].id, latest=latest)

    def _latest_revision(self) -> int:
        rows = self._rows("SELECT coalesce(max(revision), 0) FROM evaluations")
        return rows[0][0] if rows else 0

    def _origin(self) -> str | None:
        """Tells this database from the one before, whose inode it may have been given."""
        rows = self._rows("SELECT id FROM origin")
        return rows[0]["id"] if rows else None

    def _page(self, statement: str, query: HistoryQuery, **more: float) -> list["_Stored"]:
        with self._opened() as connection:
            if connection is None:
                return []
            rows = connection.execute(statement, _parameters(query) | more).fetchall()
            if database.version_of(connection) < database.VERSION:
                rows = [cleaned_row(row) for row in rows]
            return [_Stored(row["id"], row["revision"], _entry(connection, row)) for row in rows]

    def _rows(self, statement: str, query: HistoryQuery | None = None) -> list[sqlite3.Row]:
        with self._opened() as connection:
            if connection is None:
                return []
            return connection.execute(statement, _parameters(query) if query else {}).fetchall()

    @contextlib.contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection | None]:
        path = self._files.database
        self._try_upgrade()
        try:
            with self._files.kept_in_place() as exists:
                if not exists:
                    yield None
                    return
                with contextlib.closing(database.connect(path)) as connection:
                    connection.execute("BEGIN")
                    yield connection if database.version_of(connection) else None
        except (sqlite3.Error, json.JSONDecodeError, HistoryError) as error:
            raise HistoryError(f"{path}: cannot be read: {cause_of(error, expected='history')}") from error

    def _try_upgrade(self) -> None:
        """A file that cannot be written stays as it is, and its entries are cleaned as they are read."""
        if self._has_tried_upgrade:
            return
        self._has_tried_upgrade = True
        with contextlib.suppress(sqlite3.Error, json.JSONDecodeError, HistoryError, OSError):
            with self._opened() as connection:
                if connection is None or database.version_of(connection) == database.VERSION:
                    return
            with self._files.locked(), contextlib.closing(database.connect(self._files.database)) as connection:
                if 0 < database.version_of(connection) < database.VERSION:
                    upgrade(connection)


class _Stored(NamedTuple):
    id: int
    revision: int
    entry: Entry


def _parameters(query: HistoryQuery) -> dict[str, Any]:
    lists = {name: json.dumps(list(getattr(query, name))) for name in ("hooks", "agents", "project_keys")}
    return query._asdict() | lists


def _entry(connection: sqlite3.Connection, row: sqlite3.Row | dict[str, Any]) -> Entry:
    hook_rows = connection.execute("SELECT * FROM hooks WHERE evaluation = ? ORDER BY position", (row["id"],))
    values = {name: row[name] for name in Entry._fields if name != "hooks"}
    values["hooks"] = tuple(HookEntry(*(each[name] for name in HookEntry._fields)) for each in hook_rows)
    values["input"] = json.loads(row["input"])
    values["changed_input"] = json.loads(row["changed_input"] or "null")
    values["approved"] = None if row["approved"] is None else bool(row["approved"])
    return Entry(**values)
