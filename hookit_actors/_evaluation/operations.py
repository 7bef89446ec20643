"""Applying a Hook's `match`: here if that is sure to be brief, and otherwise by a task for a worker process.

The parser and the programs' descriptions take a while to import, so this module is imported when it is first needed.
"""

import os
from collections.abc import Callable, Sequence

from hookit_actors._evaluation.match_task import MatchTask, Query, Unsure, Viewpoint, quick_search
from hookit_actors._evaluation.scope import is_data_only, project_of, roots_of, variable
from hookit_actors._evaluation.state import BriefReading, Evaluation, Request
from hookit_actors._model.entries import Hook, compiled_match
from hookit_actors._model.events import ToolCall, ToolResult
from hookit_actors._operations.bash.limits import ScriptTooComplex
from hookit_actors._operations.cached_disk import NotCached
from hookit_actors._operations.call_view import CallView, traits_of_all
from hookit_actors._operations.disk import Disk, with_disk
from hookit_actors._operations.match import Match, Matched
from hookit_actors._operations.operation import Operation, Surroundings
from hookit_actors._operations.paths import normal
from hookit_actors._operations.reading import read_operations
from hookit_actors._pattern.pattern import Pattern

_PATHLESS = Viewpoint(project="/", sees_disk=False)  # serves every `match` that names no path
_BRIEF_SCRIPT = 4000  # characters
_BRIEF_MATCH = 10_000  # characters; its globs are compiled at their first use
_BRIEF_WORK = 200_000  # a match's characters times the call's words, which comes to a few milliseconds at worst
_CHARACTERS_PER_WORD = 20


def surroundings_of(request: Request) -> Surroundings:
    session = request.session
    home = variable(request, b"HOME")
    tmpdir = variable(request, b"TMPDIR")
    cwd = request.context.cwd
    return Surroundings(
        cwd=normal(os.path.join(session.cwd, cwd)) if cwd else session.cwd,
        home=normal(home) if home.startswith("/") else "",
        tmpdir=normal(tmpdir) if tmpdir.startswith("/") else "/tmp",
        project=session.project,
    )


def viewpoint_of(hook: Hook, request: Request) -> Viewpoint:
    return Viewpoint(project_of(hook, request), roots_of(hook, request), sees_disk=not is_data_only(hook, request))


def query_of(hook: Hook, request: Request, *, wants_operations: bool) -> Query:
    match = compiled_match(hook)
    return Query(match.source if match else None, viewpoint_of(hook, request), wants_operations)


def task_of(evaluation: Evaluation, input_json: bytes, queries: Sequence[Query], *, is_thorough: bool) -> MatchTask:
    event = evaluation.event
    assert isinstance(event, ToolCall | ToolResult)
    needs_result = any(query.source and '"result"' in query.source for query in queries)
    return MatchTask(
        tool_name=event.tool_name,
        input_json=input_json,
        result=event.text if isinstance(event, ToolResult) and needs_result else None,
        surroundings=surroundings_of(evaluation.request),
        queries=tuple(queries),
        is_thorough=is_thorough,
    )


class BriefMatcher:
    """Answers what takes little time, and no more of the disk than `disk` has at hand."""

    def __init__(self, evaluation: Evaluation, disk: Disk) -> None:
        event = evaluation.event
        assert isinstance(event, ToolCall | ToolResult)
        self._request = evaluation.request
        self._event = event
        self._disk = disk
        self._surroundings = surroundings_of(evaluation.request)
        self._views: dict[Viewpoint, CallView | None] = {}
        self._is_out_of_time: Callable[[], bool] = lambda: False
        self.reading = evaluation.brief_reading or BriefReading(_read_briefly(event, self._surroundings))
        operations = self.reading.operations
        self.traits = None if operations is None else traits_of_all(operations)  # None if a worker must read the call
        self._size = sum(map(_size_of, operations or ()))

    def operations_for(self, hook: Hook) -> tuple[Operation, ...] | None:
        """The Operations as this Hook's HookActor is to see them. None if a worker must read them."""
        operations = self.reading.operations
        if operations is None or is_data_only(hook, self._request):
            return operations
        try:
            return with_disk(operations, self._disk)
        except (NotCached, ScriptTooComplex):
            return None

    def apply(self, hook: Hook, match: Match, is_out_of_time: Callable[[], bool]) -> Matched | None:
        """None if a worker must tell."""
        operations = self.reading.operations
        if operations is None:
            return None
        if len(match.source) > _BRIEF_MATCH or len(match.source) * self._size > _BRIEF_WORK:
            return None
        self._is_out_of_time = is_out_of_time
        viewpoint = viewpoint_of(hook, self._request) if match.has_paths else _PATHLESS
        answer = self._apply(match, operations, viewpoint)
        if answer is None and viewpoint.sees_disk and not match.needs_disk(CallView(operations, self._surroundings)):
            return self._apply(match, operations, viewpoint._replace(sees_disk=False))
        return answer

    def _apply(self, match: Match, operations: tuple[Operation, ...], viewpoint: Viewpoint) -> Matched | None:
        try:
            if viewpoint not in self._views:
                self._views[viewpoint] = None  # in case making it raises, which need not be tried again
                self._views[viewpoint] = self._new_view(operations, viewpoint)
            view = self._views[viewpoint]
            return match.apply(view) if view else None
        except (Unsure, NotCached, ScriptTooComplex):
            return None

    def _new_view(self, operations: tuple[Operation, ...], viewpoint: Viewpoint) -> CallView:
        return CallView(
            with_disk(operations, self._disk) if viewpoint.sees_disk else operations,
            viewpoint.within(self._surroundings),
            disk=self._disk if viewpoint.sees_disk else None,
            result=self._event.text if isinstance(self._event, ToolResult) else None,
            search=self._search,
            traits=self.traits,
        )

    def _search(self, pattern: Pattern, text: str) -> bool:
        if self._is_out_of_time():  # quick searches add up
            raise Unsure
        return quick_search(pattern, text)


def _read_briefly(event: ToolCall | ToolResult, surroundings: Surroundings) -> tuple[Operation, ...] | None:
    for key in ("command", "cmd"):
        script = event.input.get(key)
        if isinstance(script, str | tuple) and len(script) > _BRIEF_SCRIPT:
            return None
        if isinstance(script, tuple) and sum(len(word) for word in script if isinstance(word, str)) > _BRIEF_SCRIPT:
            return None
    try:
        return read_operations(event.tool_name, event.input, surroundings, brief=True)
    except ScriptTooComplex:
        return None


def _size_of(operation: Operation) -> int:
    texts = operation.words or operation.reads + operation.writes
    return 1 + len(texts) + sum(map(len, texts)) // _CHARACTERS_PER_WORD
