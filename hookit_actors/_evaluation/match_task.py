"""Applying `match` where that may take long or hang. A worker process imports this, so it needs no other package."""

import functools
import json
import pickle
import time
from typing import NamedTuple

from hookit_actors._operations.bash.limits import ScriptTooComplex
from hookit_actors._operations.call_view import CallView
from hookit_actors._operations.disk import Disk
from hookit_actors._operations.match import Matched, match_from_json
from hookit_actors._operations.operation import Operation, Surroundings
from hookit_actors._operations.reading import read_operations
from hookit_actors._pattern.pattern import Pattern

_SHARED_CPU_SECONDS = 0.25


class Viewpoint(NamedTuple):
    """From where a Hook sees a call. Hooks with the same one share a CallView."""

    project: str
    roots: tuple[str, ...] = ()
    sees_disk: bool = True

    def within(self, surroundings: Surroundings) -> Surroundings:
        return surroundings._replace(project=self.project, roots=self.roots)


class Query(NamedTuple):
    """What one Hook wants to know of a call."""

    source: str | None  # the JSON of its `match`, if it has one
    viewpoint: Viewpoint
    wants_operations: bool = False  # for its HookActor


class QueryAnswer(NamedTuple):
    matched: Matched = Matched(holds=True)
    too_complex: str | None = None  # the limit that the call is past
    operations: bytes | None = None  # pickled, so that only the HookActor that reads them pays for unpacking them


class MatchTask(NamedTuple):
    """Read a call once, and answer these Queries.

    One Hook's runaway pattern must not fail another Hook. So unless the task `is_thorough`, a Query that needs a risky
    search, or for which there is no time left, is answered with None. It then needs a task of its own.
    """

    tool_name: str
    input_json: bytes
    result: str | None
    surroundings: Surroundings
    queries: tuple[Query, ...]
    is_thorough: bool

    @property
    def size(self) -> int:
        return len(self.input_json) + len(self.result or "") + sum(len(query.source or "") for query in self.queries)

    def prepare(self) -> None:
        _load_programs()
        for query in self.queries:
            if query.source:
                match = match_from_json(query.source)
                if self.is_thorough:
                    for pattern in match.patterns:
                        pattern.prepare()

    def run(self) -> tuple[QueryAnswer | None, ...]:
        call = _CallReadings(self)
        answers = [call.answer(self.queries[0])]
        deadline = time.process_time() + _SHARED_CPU_SECONDS
        for query in self.queries[1:]:
            answers.append(call.answer(query) if time.process_time() < deadline else None)
        return tuple(answers)


class Unsure(Exception):
    """A search could take long."""


def quick_search(pattern: Pattern, text: str) -> bool:
    """Raises Unsure rather than take long."""
    found = pattern.quick_search(text)
    if found is None:
        raise Unsure
    return found


class _CallReadings:
    """One task's call, read at most once with the disk and once without."""

    def __init__(self, task: MatchTask) -> None:
        self._task = task
        self._input = json.loads(task.input_json)
        self._disk = Disk()
        self._read = functools.cache(self._read_afresh)
        self._view = functools.cache(self._new_view)
        self._pickled = functools.cache(lambda sees_disk: pickle.dumps(self._read(sees_disk)))

    def answer(self, query: Query) -> QueryAnswer | None:
        operations = self._read(query.viewpoint.sees_disk)
        if isinstance(operations, ScriptTooComplex):
            return QueryAnswer(too_complex=str(operations))
        answer = QueryAnswer()
        if query.source:
            try:
                answer = QueryAnswer(match_from_json(query.source).apply(self._view(query.viewpoint)))
            except Unsure:
                return None
            except ScriptTooComplex as error:
                return QueryAnswer(too_complex=str(error))
        if query.wants_operations and answer.matched.holds:
            return answer._replace(operations=self._pickled(query.viewpoint.sees_disk))
        return answer

    def _read_afresh(self, sees_disk: bool) -> tuple[Operation, ...] | ScriptTooComplex:
        task = self._task
        try:
            return read_operations(
                task.tool_name, self._input, task.surroundings, disk=self._disk if sees_disk else None
            )
        except ScriptTooComplex as error:
            return error

    def _new_view(self, viewpoint: Viewpoint) -> CallView:
        operations = self._read(viewpoint.sees_disk)
        assert isinstance(operations, tuple)
        return CallView(
            operations,
            viewpoint.within(self._task.surroundings),
            disk=self._disk if viewpoint.sees_disk else None,
            result=self._task.result,
            search=Pattern.search if self._task.is_thorough else quick_search,
        )


@functools.cache
def _load_programs() -> None:
    read_operations("bash", {"command": "ls"}, Surroundings(cwd="/", home="", tmpdir="/tmp", project="/"))
