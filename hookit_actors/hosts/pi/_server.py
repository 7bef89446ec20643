"""Answering the extension's requests."""

import json
import threading
from collections.abc import Callable
from typing import Any

from hookit_actors import AgentEnd, Event, EventError, HookitError, Pending
from hookit_actors.hosts.pi._channel import Channel
from hookit_actors.hosts.pi._listing import listing
from hookit_actors.hosts.pi._policy import Policy
from hookit_actors.hosts.pi._questions import Questions

_BRIEF_SECONDS = 0.005  # most Outcomes come sooner, and are not worth a thread


class Server:
    def __init__(self, channel: Channel, policy: Policy, questions: Questions) -> None:
        self._channel, self._policy = channel, policy
        self._slow: dict[int, Pending] = {}
        self._changes: dict[str, Callable[..., object]] = {
            "load": policy.load,
            "restore": policy.restore,
            "switch": policy.switch,
            "defaults": policy.follow_defaults,
            "approve": policy.approve,
        }
        self._methods: dict[str, Callable[..., object]] = self._changes | {
            "review": policy.review,
            "answer": questions.answer,
            "abort": self._abort,
            "ping": lambda: None,
        }

    def serve(self) -> None:
        """Requests take hold in the order they came. Only the wait for an Outcome overlaps with later ones."""
        for number, method, body in self._channel.requests():
            try:
                if method == "evaluate":
                    self._evaluate(number, **_parse(body))
                    continue
                result = self._methods[method](**_parse(body))
                if method in self._changes:
                    self._channel.send(type="state", state=listing(self._policy))
                self._channel.send(type="reply", id=number, result=result)
            except HookitError as error:
                self._channel.send(type="reply", id=number, error=str(error))

    def _evaluate(self, number: int, *, event: dict[str, Any], context: dict[str, Any]) -> None:
        session, native = self._policy.session(), Event.from_dict(event)
        # Events that no Hook can match need not be sent again until the state changes. An `agent_end` always counts,
        # since one that passes starts the corrective turns afresh.
        unwatched = not (isinstance(native, AgentEnd) or self._policy.watches(native.name, event.get("toolName")))
        pending = session.submit(native, context=context)

        def reply(timeout: float | None = None) -> None:
            result = {"outcome": pending.result(timeout).to_dict(), "unwatched": unwatched}
            self._slow.pop(number, None)
            self._channel.send(type="reply", id=number, result=result)

        try:
            reply(_BRIEF_SECONDS)
        except TimeoutError:
            self._slow[number] = pending
            threading.Thread(target=reply, daemon=True).start()

    def _abort(self, *, id: int) -> None:
        if pending := self._slow.get(id):
            pending.abort()


def _parse(body: bytes) -> Any:
    try:
        return json.loads(body)
    except RecursionError as error:
        raise EventError("the Event is nested too deep") from error
