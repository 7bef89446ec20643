"""Having the Engine judge recorded calls, many at a time."""

import functools
import hashlib
import itertools
import json
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import attrs

from hookit_actors import Context, Engine, EventError, Pending, Session, ToolCall
from hookit_actors._catalog.in_force import project_of
from hookit_actors._cli.backtesting.rules import Judgement, Rules, SessionCatalogs
from hookit_actors._engine.inspection import may_apply
from hookit_actors._evaluation.outcome import UNJUDGED
from hookit_actors._model.events import over_limit
from hookit_actors._operations.disk import Disk
from hookit_actors.hosts.agents._transcripts.records import RecordedCall, Unreadable, is_inside

_MOST_CALLS_AHEAD = 512
_MOST_BYTES_AHEAD = 8 * 2**20
_MOST_REMEMBERED = 20_000
_MOST_FOLDERS = 1024
_CALLS_FOR_ONE_DISK = 1000  # It remembers every path, and its limits on wildcards add up.


class IdentifiedCall(NamedTuple):
    recorded: RecordedCall
    input_json: str

    likeness: bytes
    """The same for all calls that differ at most in their agent."""

    id: str
    """Its own. It stays the same from run to run, and in the copy that a forked session has."""


def identify(call: RecordedCall) -> IdentifiedCall:
    input_json = json.dumps(call.input)
    likeness = _digest(call.directory, call.cwd, call.tool_name, input_json)
    occasion = (call.id, call.time) if call.id and call.time else (call.file.resolve(), call.line)
    return IdentifiedCall(call, input_json, likeness, _digest(likeness, call.agent, occasion).hex())


def _digest(*parts: object) -> bytes:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).digest()


class JudgedCall(NamedTuple):
    call: IdentifiedCall
    judgements: Sequence[Judgement]
    """One for each of the Judge's Rules."""


@attrs.define
class _SharedEvaluations:
    """A call's Evaluations, which later calls like it share."""

    pending: Sequence[Pending | None]  # None where no Hook applies
    judgements: Sequence[Judgement] | None = None


class _UnjudgedCall(NamedTuple):
    call: IdentifiedCall
    shared: _SharedEvaluations


class Judge:
    """Judges each call by each of some Rules."""

    def __init__(self, engine: Engine, all_rules: Sequence[Rules], project: str) -> None:
        self._project = project
        self._engine = engine
        self._all_rules = all_rules
        self._disk = Disk()
        self._calls_seen = itertools.count(1)
        self._remembered: OrderedDict[tuple[bytes, str], _SharedEvaluations] = OrderedDict()
        self._sessions_of = functools.lru_cache(_MOST_FOLDERS)(self._find_sessions)
        self._sessions_with = functools.cache(self._open_session)

    def judge(self, calls: Iterable[IdentifiedCall]) -> Iterator[JudgedCall | Unreadable]:
        waiting: deque[_UnjudgedCall] = deque()
        size = 0
        for call in calls:
            try:
                waiting.append(_UnjudgedCall(call, self._evaluations_of(call)))
            except EventError as error:
                yield Unreadable(call.recorded.file, call.recorded.line, str(error))
                continue
            size += len(call.input_json)
            if len(waiting) < _MOST_CALLS_AHEAD and size < _MOST_BYTES_AHEAD:
                continue
            # Each wait hands the GIL to the stages and back, so this waits once for many calls.
            older = [waiting.popleft() for _ in range((len(waiting) + 1) // 2)]
            self._answer(older[-1])
            size -= sum(len(each.call.input_json) for each in older)
            yield from map(self._answer, older)
        yield from map(self._answer, waiting)

    def _evaluations_of(self, call: IdentifiedCall) -> _SharedEvaluations:
        recorded = call.recorded
        key = (call.likeness, recorded.agent)  # A Hook's `where` can tell the agents apart.
        if shared := self._remembered.get(key):
            self._remembered.move_to_end(key)
            return shared
        event = ToolCall(recorded.tool_name, recorded.input)
        if limit := over_limit(event):
            raise EventError(limit)
        sessions = self._sessions_of(recorded.directory)
        context = _context(recorded.cwd, recorded.agent)
        shared = _SharedEvaluations([self._submit(session, event, context) for session in sessions])
        self._remembered[key] = shared
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered.popitem(last=False)
        return shared

    def _submit(self, session: Session, event: ToolCall, context: Context) -> Pending | None:
        """Most calls concern no Hook. Telling that here, where waiting for the disk harms nobody, is far quicker."""
        if next(self._calls_seen) % _CALLS_FOR_ONE_DISK == 0:
            self._disk = Disk()
        if not may_apply(session, event, context, self._disk):
            return None
        return session.submit(event, context=context)

    def _answer(self, waiting: _UnjudgedCall) -> JudgedCall:
        shared = waiting.shared
        if shared.judgements is None:
            outcomes = [pending.result() if pending else UNJUDGED[ToolCall.name] for pending in shared.pending]
            pairs = zip(self._all_rules, outcomes, strict=True)
            shared.judgements = tuple(rules.read(outcome) for rules, outcome in pairs)
            shared.pending = ()  # They hold the Event.
        return JudgedCall(waiting.call, shared.judgements)

    def _find_sessions(self, directory: str) -> list[Session]:
        is_here = is_inside(directory, self._project)
        project = project_of(directory)
        return [self._sessions_with(rules.here if is_here else rules.elsewhere, project) for rules in self._all_rules]

    def _open_session(self, catalogs: SessionCatalogs, project: str) -> Session:
        return self._engine.session(catalogs.own, required=catalogs.required, cwd=project, project=project)


@functools.lru_cache(_MOST_FOLDERS)
def _context(cwd: str, agent: str) -> Context:
    return Context(cwd=cwd, host=agent)
