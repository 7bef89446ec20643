"""The requests that the extension can make."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from hookit_actors import AgentEnd, Event, Pending
from hookit_actors.hosts.pi._listing import listing
from hookit_actors.hosts.pi._policy import Policy
from hookit_actors.hosts.pi._questions import Questions
from hookit_actors.hosts.pi._requests import Connection, Method, serve

_BRIEF_SECONDS = 0.005  # most Outcomes come sooner, and are not worth a thread


class Server:
    def __init__(self, connection: Connection, policy: Policy, questions: Questions) -> None:
        self._connection = connection
        self._policy = policy
        self._slow: dict[int, Pending] = {}
        self._methods: dict[str, Method] = {
            "load": self._then_state(policy.load),
            "restore": self._then_state(policy.restore),
            "switch": self._then_state(policy.switch),
            "defaults": self._then_state(policy.follow_defaults),
            "approve": self._then_state(policy.approve),
            "review": policy.review,
            "answer": questions.answer,
            "evaluate": self._evaluate,
            "abort": self._abort,
            "ping": lambda: None,
        }

    def serve(self) -> None:
        serve(self._connection, self._methods)

    def _then_state(self, change: Callable[..., object]) -> Method:
        def method(**arguments: object) -> object:
            result = change(**arguments)
            self._connection.send(type="state", state=listing(self._policy))
            return result

        return method

    def _evaluate(self, *, key: int, event: dict[str, Any], context: dict[str, Any]) -> Future[object]:
        session, native = self._policy.session(), Event.from_dict(event)
        # Events that no Hook can match need not be sent again until the state changes. An `agent_end` always counts,
        # since one that passes starts the corrective turns afresh.
        unwatched = not (isinstance(native, AgentEnd) or self._policy.watches(native.name, event.get("toolName")))
        pending = session.submit(native, context=context)
        answer: Future[object] = Future()

        def reply(timeout: float | None = None) -> None:
            result = {"outcome": pending.result(timeout).to_dict(), "unwatched": unwatched}
            self._slow.pop(key, None)
            answer.set_result(result)

        try:
            reply(_BRIEF_SECONDS)
        except TimeoutError:
            self._slow[key] = pending
            threading.Thread(target=reply, daemon=True).start()
        return answer

    def _abort(self, *, key: int) -> None:
        if pending := self._slow.get(key):
            pending.abort()
