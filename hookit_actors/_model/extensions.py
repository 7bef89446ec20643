"""What authors of custom actors subclass, receive and return."""

import abc
import functools
import json
import os
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Literal, Protocol

import attrs

from hookit_actors._model.context import Context
from hookit_actors._model.entries import Hook
from hookit_actors._model.events import Event, ToolCall, ToolResult
from hookit_actors._model.jsonvalue import EMPTY, JsonObject, freeze, thaw
from hookit_actors._model.outcomes import HookResult, Outcome
from hookit_actors._model.state import MemoryStore, Scope, StateKey, Store
from hookit_actors._operations.operation import Operation, Surroundings
from hookit_actors.errors import EngineError, EventError

AddSecrets = Callable[[Iterable[str]], None]
ReadOperations = Callable[[], tuple[Operation, ...]]


class Redact(Protocol):
    def __call__(self, text: str, *, patterns: bool = True) -> str | None: ...


def _frozen_input(given: JsonObject | None) -> JsonObject | None:
    if given is None:
        return None
    if not isinstance(given, Mapping):
        raise EngineError(f"a Decision's input is a mapping, not {type(given).__name__}")
    try:
        frozen: JsonObject = freeze(given)
        json.dumps(thaw(frozen), allow_nan=False)  # Hooks would be shown null for such a number
    except ValueError as error:
        raise EngineError(f"a Decision's input is not JSON: {error}") from error
    return frozen


@attrs.frozen(kw_only=True)
class Decision:
    """A HookActor's answer. Like an exit status, code 0 passes and any other fails."""

    code: int
    reason: str | None = None
    context: str | None = None
    input: JsonObject | None = attrs.field(default=None, converter=_frozen_input)
    result: str | None = None
    notice: str | None = None
    """A line for the person who runs the agent. The model does not read it."""

    def __attrs_post_init__(self) -> None:
        if type(self.code) is not int or not isinstance(self.reason, str | None):
            raise EngineError("a Decision's code is an int, and its reason a string")
        if not all(isinstance(text, str | None) for text in (self.context, self.result, self.notice)):
            raise EngineError("a Decision's context and result are strings, and so is its notice")

    @property
    def passed(self) -> bool:
        return self.code == 0

    @classmethod
    def ok(
        cls,
        *,
        context: str | None = None,
        input: JsonObject | None = None,
        result: str | None = None,
        notice: str | None = None,
    ) -> "Decision":
        """Pass, and give what the Hook declares as its `output`, if anything."""
        return cls(code=0, context=context, input=input, result=result, notice=notice)

    @classmethod
    def fail(cls, reason: str, *, code: int = 1, notice: str | None = None) -> "Decision":
        """The model reads the reason."""
        if code == 0:
            raise EngineError("a failing Decision cannot have code 0")
        return cls(code=code, reason=reason, notice=notice)


@attrs.frozen(kw_only=True)
class Invocation:
    """One Hook, applied to one Event."""

    id: str
    hook: Hook
    event: Event
    context: Context
    session_id: str
    group: str | None
    cwd: str
    earlier: tuple[HookResult, ...]  # this Event's results so far, less the failures that only ask, warn or log
    paths: tuple[str, ...] = ()
    """The paths that the Hook's `match` selected, which a shell would get as its arguments."""

    project: str = attrs.field(default=attrs.Factory(lambda self: self.cwd, takes_self=True))
    """The folder that holds the Hook's `.pi`, or else the session's project."""

    roots: tuple[str, ...] = ()
    """The other folders that count as inside the project. A file that awaits approval adds none."""

    env: Mapping[str, str] = attrs.field(default=EMPTY, repr=False, eq=False)
    """The session's environment, which `os.environ` need not be."""

    state_file: Path | None = None
    """The Engine's `state=` file, beside which an actor may keep files of its own."""

    session_opened_at: float = attrs.field(factory=time.time)
    """Seconds since the epoch."""

    is_data_only: bool = False
    """The Hook is of a data-only session's own Catalog. It then has no `env` or `state_file`, and must read no disk."""

    _redact: Redact | None = attrs.field(default=None, repr=False, eq=False, alias="_redact")
    _add_secrets: AddSecrets | None = attrs.field(default=None, repr=False, eq=False, alias="_add_secrets")
    _read_operations: ReadOperations | None = attrs.field(default=None, repr=False, eq=False, alias="_read_operations")
    _store: Store = attrs.field(factory=MemoryStore, repr=False, eq=False, alias="_store")

    def __reduce__(self) -> tuple[object, ...]:
        """In another process no Engine stands behind it."""
        public = {field.name: getattr(self, field.name) for field in attrs.fields(Invocation) if field.name[0] != "_"}
        return functools.partial(Invocation, **public), ()

    @property
    def options(self) -> JsonObject:
        """The Hook's `with`."""
        return self.hook.options

    @property
    def operations(self) -> tuple[Operation, ...]:
        """What a tool Event's call does. Raises EventError for a script that is past a limit."""
        if not isinstance(self.event, ToolCall | ToolResult):
            return ()
        if self._read_operations:
            return self._read_operations()
        return _read_here(self.event, os.path.join(self.cwd, self.context.cwd or ""))

    @property
    def has_durable_state(self) -> bool:
        """Whether `state` outlives the process, as it does in an Engine that was given a file for it."""
        return self._store.is_durable

    def redact(self, text: str, *, patterns: bool = True) -> str | None:
        """The text without the session's known secrets, nor what its `redact` patterns find unless `patterns` is false.

        None if that failed. It may block for a second.
        """
        return self._redact(text, patterns=patterns) if self._redact else text

    def add_secrets(self, values: Iterable[str]) -> None:
        """Have the session hide these exact values from now on, in what Hooks show and wherever `redact` is called.

        They are kept only in memory. Any thread may call this.
        """
        if self._add_secrets is None:
            raise EngineError("no session stands behind this Invocation, so nothing would hide these secrets")
        self._add_secrets(values)

    def state(self, *, per: Scope = "session", key: str | None = None) -> AbstractContextManager[dict[str, Any]]:
        """For a `with` block: a dict of JSON that this actor keeps for this session or group, and Hook or `key`.

        No other process changes it meanwhile, so keep the block short and await nothing in it.
        """
        if per not in ("session", "group"):
            raise EngineError('per must be "session" or "group"')
        name = self.hook.ref if key is None else key
        if per == "group" and self.group is not None:
            return self._store.open(StateKey("group", self.group, self.hook.actor or "", name))
        return self._store.open(StateKey("session", self.session_id, self.hook.actor or "", name))


def _read_here(call: ToolCall | ToolResult, cwd: str) -> tuple[Operation, ...]:
    """For an Invocation that no Engine stands behind, as in a test."""
    from hookit_actors._operations.bash.limits import ScriptTooComplex
    from hookit_actors._operations.disk import Disk
    from hookit_actors._operations.reading import read_operations

    cwd = os.path.abspath(cwd)
    surroundings = Surroundings(
        cwd, home=os.environ.get("HOME", ""), tmpdir=os.environ.get("TMPDIR", "/tmp"), project=cwd
    )
    try:
        return read_operations(call.tool_name, call.input, surroundings, disk=Disk())
    except ScriptTooComplex as error:
        raise EventError(f"the call's Operations are not known: {error}") from error


class HookActor(abc.ABC):
    """Decides in a shell's place. The Engine makes one instance, and calls it from one thread."""

    runs_last: bool = False
    """Whether its Hooks wait for the Event's other judges, so that `invocation.earlier` has all of their results."""

    max_open: int | None = None
    """How many of its Futures or coroutines may be undecided at once. Further Invocations wait their turn."""

    option_help: Mapping[str, str] = EMPTY
    """What `hookit actors` says of each key that a Hook's `with` may have."""

    needs_state_file: bool = False
    """Whether it needs `invocation.state_file`. With none, its Hooks never apply, and a warning says so."""

    @abc.abstractmethod
    def decide(self, invocation: Invocation) -> Decision | Future[Decision] | Awaitable[Decision]:
        """May be `async def`, or return a Future. Raising fails the Hook with code `null`."""

    def check_options(self, options: JsonObject) -> None:  # noqa: B027
        """Raise ValueError to refuse a Hook's `with`. Runs on the thread that opens the session: keep off state."""

    def session_opened(self, invocation: Invocation) -> None:  # noqa: B027
        """A session has opened or reloaded with this Hook enabled. The Event is a `session_start` that nobody sent.

        It runs on the thread that opens the session, before any Event, so keep off the instance's state.
        """

    def overruled(self, invocation: Invocation) -> None:  # noqa: B027
        """`decide` passed this, but another Hook or a person then stopped it. Take back what was counted for it."""

    def session_closed(self, session_id: str) -> None:  # noqa: B027
        """Forget the session. No later Invocation comes from it."""

    def close(self) -> None:  # noqa: B027
        """The Engine is closing."""


@attrs.frozen(kw_only=True)
class _Observed:
    """What Observers get has in common."""

    session_id: str
    group: str | None
    _redact: Redact | None = attrs.field(default=None, repr=False, eq=False, alias="_redact")

    def redact(self, text: str) -> str | None:
        """The text without the session's known secrets, nor what its `redact` patterns find.

        None if that failed. It may block for a second.
        """
        return self._redact(text) if self._redact else text


@attrs.frozen(kw_only=True)
class Record(_Observed):
    """One finished Evaluation. Times are in seconds."""

    event: Event
    outcome: Outcome
    started_at: float  # since the epoch
    duration: float
    queued: float  # the part of `duration` spent waiting for a stage, a command slot, a worker or a HookActor
    catalog_digest: str
    required_digest: str | None = None  # of the required Catalog, if the session has one
    context: Context = attrs.field(factory=Context)
    cwd: str | None = None
    project: str | None = None
    hook_times: Mapping[str, float] = EMPTY  # by reference, for each Hook that was tried: matching, `when` and shell


@attrs.frozen(kw_only=True)
class Answer(_Observed):
    """What a person said when asked about a tool call."""

    call: ToolCall
    approved: bool
    by: str | None  # who it was, if the host knows
    given_at: float  # seconds since the epoch
    was_asked: bool = True  # False if the session has no open question about that call


class Observer(abc.ABC):
    """Sees every finished Evaluation, on a thread of its own and in a copy of the submitter's contextvars."""

    capacity: int = 10_000
    """How many Records may wait in its inbox."""

    when_full: Literal["drop", "fail"] = "drop"
    """With a full inbox: drop and count further Records, or make new Events fail closed."""

    @abc.abstractmethod
    def observe(self, record: Record) -> None: ...

    def answered(self, answer: Answer) -> None:  # noqa: B027
        """The host has asked a person about a call, and reports the answer."""

    def close(self) -> None:  # noqa: B027
        """The Engine is closing, and every Record has been observed."""
