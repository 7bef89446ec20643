"""Answering the extension's requests."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from hookit_actors import AgentEnd, Engine, Event, EventError, HookitError, Invocation, Pending, ToolCall, ToolResult
from hookit_actors.hosts.pi._channel import Channel
from hookit_actors.hosts.pi._listing import listing
from hookit_actors.hosts.pi._policy import Policy

_SUBJECT_CHARACTERS = 600


class Server:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._evaluations: dict[int, Pending] = {}
        self._questions: dict[str, Future[bool]] = {}
        self._policy: Policy

    async def serve(self, engine: Engine) -> None:
        """Requests take hold in the order they came. Only the wait for an Outcome overlaps with later ones."""
        self._policy = Policy(engine)
        waits: set[asyncio.Task[None]] = set()
        async for number, method, body in self._channel.requests():
            try:
                arguments = _parse(body)
                if method == "evaluate":
                    waits.add(wait := asyncio.create_task(self._conclude(number, self._submit(number, **arguments))))
                    wait.add_done_callback(waits.discard)
                else:
                    self._channel.send(type="reply", id=number, result=self._perform(method, arguments))
            except HookitError as error:
                self._channel.send(type="reply", id=number, error=str(error))

    def _perform(self, method: str, arguments: dict[str, Any]) -> object:
        policy = self._policy
        changes: dict[str, Callable[..., object]] = {
            "load": policy.load,
            "restore": policy.restore,
            "switch": policy.switch,
            "defaults": policy.follow_defaults,
            "approve": policy.approve,
        }
        others: dict[str, Callable[..., object]] = {
            "review": policy.review,
            "abort": self._abort,
            "answer": self._answer,
            "ping": lambda: None,
        }
        if method not in changes:
            return others[method](**arguments)
        result = changes[method](**arguments)
        self._channel.send(type="state", state=listing(policy))
        return result

    def _submit(self, number: int, *, event: dict[str, Any], context: dict[str, Any]) -> bool:
        """True if Events of this name and tool are sure to pass without a trace, until the state next changes."""
        session, native = self._policy.session(), Event.from_dict(event)
        self._evaluations[number] = session.submit(native, context=context)
        # Even with no Hook, an `agent_end` counts: it starts the corrective turns afresh.
        return not (isinstance(native, AgentEnd) or self._policy.watches(native.name, event.get("toolName")))

    async def _conclude(self, number: int, unwatched: bool) -> None:
        outcome = await self._evaluations[number]
        del self._evaluations[number]
        self._channel.send(type="reply", id=number, result={"outcome": outcome.to_dict(), "unwatched": unwatched})

    def _abort(self, *, id: int) -> None:
        if pending := self._evaluations.get(id):
            pending.abort()

    async def ask(self, question: str, invocation: Invocation) -> bool:
        """The `ask` actor's callback. It runs on that actor's loop."""
        answer = self._questions[invocation.id] = Future()
        answer.set_running_or_notify_cancel()  # so that a late answer finds it open, never cancelled
        details = [f"Asked by {invocation.hook.ref}", *_subject(invocation.event)]
        self._channel.send(type="ask", id=invocation.id, question=question, details=details)
        try:
            return await asyncio.wrap_future(answer)
        finally:
            del self._questions[invocation.id]
            self._channel.send(type="withdraw", id=invocation.id)

    def _answer(self, *, id: str, approved: bool) -> None:
        if answer := self._questions.get(id):
            answer.set_result(approved)


def _parse(body: bytes) -> Any:
    try:
        return json.loads(body)
    except RecursionError as error:
        raise EventError("the Event is nested too deep") from error


def _subject(event: Event) -> list[str]:
    """What a person is asked about, a line for each field."""
    fields = event.to_dict()
    name = fields.pop("event")
    if isinstance(event, ToolCall | ToolResult):
        name, fields = f"{name} {event.tool_name}", fields["input"]
    lines, room = [name], _SUBJECT_CHARACTERS
    texts = [f"{key}: {value if isinstance(value, str) else json.dumps(value)}" for key, value in fields.items()]
    for text in sorted(texts, key=len):  # a long `content` must not push `path` out of sight
        if room > 0:
            lines.append(f"  {text[:room]}")
        room -= len(text)
    return lines + [f"  … and {-room:,} more characters, not shown"] * (room < 0)
