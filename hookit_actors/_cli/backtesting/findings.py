"""What a backtest has found. The calls wait in a temporary database, so that memory does not grow with them."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hookit_actors._cli.backtesting.judge import IdentifiedCall, JudgedCall
from hookit_actors._cli.backtesting.rules import HookVerdict, Judgement, Verdict
from hookit_actors.hosts.agents._transcripts.records import Unreadable

_MOST_UNREADABLE_KEPT = 100
_TABLES = """
    CREATE TABLE seen (id TEXT PRIMARY KEY, transcript INTEGER) WITHOUT ROWID;
    CREATE TABLE calls (number INTEGER PRIMARY KEY, subject INTEGER, time TEXT, data TEXT);
    CREATE TABLE listed (list INTEGER, call INTEGER, PRIMARY KEY (list, call)) WITHOUT ROWID;
"""
_IN_LIST = "FROM listed JOIN calls ON calls.number = listed.call WHERE list = ?"


class ByHook(NamedTuple):
    """Names the list of the calls of which one Hook made the same."""

    hook_ref: str
    verdict: HookVerdict


class Difference(NamedTuple):
    """Names the list of the calls whose verdict changes in the same way, through the same Hooks."""

    in_force: Verdict
    verdict: Verdict
    hook_refs: tuple[str, ...]


class Repeated(NamedTuple):
    call: dict[str, Any]
    """The latest of some calls with the same command or path."""

    times: int


def subject_of(input: Mapping[str, Any]) -> str:
    """What a person would tell a call by."""
    for key in ("command", "path"):
        if isinstance(value := input.get(key), str):
            return value
    return json.dumps(input, ensure_ascii=False)


def _difference(in_force: Judgement, tested: Judgement) -> Difference:
    verdicts = (in_force.verdict, tested.verdict, "unfinished")
    changed = tested.by_hook.items() ^ in_force.by_hook.items()
    refs = {ref for ref, verdict in changed if verdict in verdicts}
    return Difference(in_force.verdict, tested.verdict, tuple(sorted(refs)))


class Findings:
    def __init__(self) -> None:
        self.verdicts: Counter[Verdict] = Counter()
        self.by_hook: Counter[ByHook] = Counter()
        self.differences: Counter[Difference] = Counter()
        self.copies = 0
        self.unreadable_count = 0
        self.unreadable: list[Unreadable] = []
        """The first few."""
        self._lists: dict[ByHook | Difference, int] = {}
        self._transcripts: dict[Path, int] = {}
        self._database = sqlite3.connect("")  # Private to this process, and gone with it.
        self._database.executescript(_TABLES)

    def close(self) -> None:
        self._database.close()

    def is_first_sight(self, call: IdentifiedCall) -> bool:
        """False if another transcript had this very call. A forked session starts with a copy of its parent's."""
        transcript = self._transcripts.setdefault(call.recorded.file, len(self._transcripts))
        if self._database.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (call.id, transcript)).rowcount:
            return True
        (first,) = self._database.execute("SELECT transcript FROM seen WHERE id = ?", (call.id,)).fetchone()
        if first == transcript:
            return True
        self.copies += 1
        return False

    def add_unreadable(self, unreadable: Unreadable) -> None:
        self.unreadable_count += 1
        if len(self.unreadable) < _MOST_UNREADABLE_KEPT:
            self.unreadable.append(unreadable)

    def add(self, judged: JudgedCall) -> None:
        """Its first Judgement is by the Catalog under test, and its last by the one in force."""
        tested = judged.judgements[0]
        in_force = judged.judgements[-1]
        self.verdicts[tested.verdict] += 1
        if not tested.by_hook and tested.verdict == in_force.verdict:
            return
        by_hook = [ByHook(ref, verdict) for ref, verdict in tested.by_hook.items()]
        self.by_hook.update(by_hook)
        lists: list[ByHook | Difference] = [*by_hook]
        if tested.verdict != in_force.verdict:
            difference = _difference(in_force, tested)
            self.differences[difference] += 1
            lists.append(difference)
        number = self._store(judged.call)
        rows = [(self._lists.setdefault(name, len(self._lists)), number) for name in lists]
        self._database.executemany("INSERT INTO listed VALUES (?, ?)", rows)

    def calls(self, name: ByHook | Difference) -> Iterator[dict[str, Any]]:
        """In the order in which they were read. Their texts are not yet cleaned."""
        rows = self._database.execute(f"SELECT data {_IN_LIST} ORDER BY listed.call", (self._lists[name],))
        return (json.loads(data) for (data,) in rows)

    def latest(self, name: ByHook | Difference, most: int) -> list[Repeated]:
        # Beside max(), SQLite takes a bare column from the row that has the maximum.
        groups = self._database.execute(
            f"SELECT number, count(*), max(time) AS last {_IN_LIST} GROUP BY subject ORDER BY last DESC, 1 LIMIT ?",
            (self._lists[name], most),
        )
        return [Repeated(self._load(number), times) for number, times, _ in groups.fetchall()]

    def _store(self, call: IdentifiedCall) -> int | None:
        recorded = call.recorded
        data = {
            "id": call.id,
            "agent": recorded.agent,
            "transcript": str(recorded.file),
            "line": recorded.line,
            "time": recorded.time,
            "cwd": recorded.cwd,
            "toolName": recorded.tool_name,
            "input": recorded.input,
        }
        subject = hash((recorded.tool_name, subject_of(recorded.input)))
        row = (subject, ascii(recorded.time or ""), json.dumps(data))
        return self._database.execute("INSERT INTO calls VALUES (NULL, ?, ?, ?)", row).lastrowid

    def _load(self, number: int) -> dict[str, Any]:
        (data,) = self._database.execute("SELECT data FROM calls WHERE number = ?", (number,)).fetchone()
        return dict(json.loads(data))
