"""Testing a custom actor without an Engine."""

import asyncio
import inspect
import os
import time
import weakref
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import attrs

from hookit_actors._actors.extensions.text_redactor import TextRedactor
from hookit_actors._actors.session_secrets import SessionSecrets
from hookit_actors._catalog.files import StrPath
from hookit_actors._evaluation.decisions import ending_of
from hookit_actors._evaluation.outcome import assemble
from hookit_actors._evaluation.verdict import aggregate, conclude
from hookit_actors._model.context import Context
from hookit_actors._model.entries import Hook
from hookit_actors._model.events import Event, ToolCall
from hookit_actors._model.extensions import Decision, HookActor, Invocation, Record
from hookit_actors._model.jsonvalue import JsonObject, freeze
from hookit_actors._model.kinds import OnFail, Output
from hookit_actors._model.lane import Lane
from hookit_actors._model.outcomes import HookResult
from hookit_actors._model.runs import Ending, new_invocation_id
from hookit_actors._model.state import MemoryStore

__all__ = ["adecide", "decide", "make_invocation", "make_record"]
_CALL = ToolCall("bash", {"command": "ls"})
_stores: dict[int, MemoryStore] = {}  # by identity, since an actor need not be hashable


def make_invocation(
    event: Event = _CALL,
    *,
    options: JsonObject | None = None,
    session_id: str = "test",
    group: str | None = None,
    ref: str = "local/test",
    context: Context | None = None,
    earlier: Iterable[HookResult] = (),
    output: Output | None = None,
    cwd: StrPath = ".",
    env: Mapping[str, str] | None = None,
    state_file: StrPath | None = None,
) -> Invocation:
    """An Invocation of a Hook with these options and this `output`. `cwd` is its project too."""
    hook = Hook(ref=ref, description="", event=event.name, actor="test", options=freeze(options or {}), output=output)
    secrets = SessionSecrets()
    return Invocation(
        id=new_invocation_id(),
        hook=hook,
        event=event,
        context=context or Context(),
        session_id=session_id,
        group=group,
        cwd=os.path.abspath(cwd),
        env=dict(env or {}),
        state_file=None if state_file is None else Path(state_file),
        earlier=tuple(earlier),
        _redact=TextRedactor((), secrets, Lane(0, 0)),
        _add_secrets=secrets.add,
    )


def make_record(
    event: Event = _CALL,
    *,
    code: int = 0,
    session_id: str = "test",
    group: str | None = None,
    on_fail: OnFail = "enforce",
) -> Record:
    """The Record of an Evaluation in which one Hook ended with `code`."""
    run = conclude(attrs.evolve(make_invocation(event).hook, on_fail=on_fail), new_invocation_id(), Ending(code), 0.001)
    return Record(
        session_id=session_id,
        group=group,
        event=event,
        outcome=assemble(aggregate(event, (run,))),
        started_at=time.time(),
        duration=0.001,
        queued=0.0,
        catalog_digest="0" * 64,
    )


def _with_state_of(actor: HookActor, invocation: Invocation) -> Invocation:
    """What an actor keeps in `invocation.state` lasts as long as that actor."""
    if id(actor) not in _stores:
        _stores[id(actor)] = MemoryStore()
        weakref.finalize(actor, _stores.pop, id(actor))
    return attrs.evolve(invocation, _store=_stores[id(actor)])


def _checked(answer: object, invocation: Invocation) -> Decision:
    if not isinstance(answer, Decision):
        raise TypeError(f"decide returned {type(answer).__name__}, not a Decision")
    ending = ending_of(answer, invocation.hook, "the actor")
    if ending.cause:
        raise TypeError(ending.detail)
    return answer


async def _settled(answer: Any, timeout: float) -> object:
    async with asyncio.timeout(timeout):
        while isinstance(answer, Future) or inspect.isawaitable(answer):
            answer = await (asyncio.wrap_future(answer) if isinstance(answer, Future) else answer)
    return answer


def decide(actor: HookActor, invocation: Invocation, *, timeout: float = 5) -> Decision:
    """Check the options and get the Decision, be it plain, async or deferred. What the actor raises comes through."""
    actor.check_options(invocation.options)
    answer = actor.decide(_with_state_of(actor, invocation))
    settled = answer if isinstance(answer, Decision) else asyncio.run(_settled(answer, timeout))
    return _checked(settled, invocation)


async def adecide(actor: HookActor, invocation: Invocation, *, timeout: float = 5) -> Decision:
    """Like `decide`, on the running loop."""
    actor.check_options(invocation.options)
    return _checked(await _settled(actor.decide(_with_state_of(actor, invocation)), timeout), invocation)
