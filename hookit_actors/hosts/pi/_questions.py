"""The `ask` actor's questions, on their way to Pi's dialog and back."""

import contextlib
import json
from concurrent.futures import Future, InvalidStateError

from hookit_actors import Event, Invocation, ToolCall, ToolResult
from hookit_actors.hosts.pi._requests import Connection

_SUBJECT_CHARACTERS = 600


class Questions:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._open: dict[str, Future[bool]] = {}

    def ask(self, question: str, invocation: Invocation) -> Future[bool]:
        """A timeout or an abort cancels the Future, which takes the dialog down."""
        answer = self._open[invocation.id] = Future()
        answer.add_done_callback(lambda _: self._withdraw(invocation.id))
        details = [f"Asked by {invocation.hook.ref}", *_subject(invocation.event)]
        self._connection.send(type="ask", id=invocation.id, question=question, details=details)
        return answer

    def answer(self, *, id: str, approved: bool) -> None:
        with contextlib.suppress(KeyError, InvalidStateError):  # too late
            self._open[id].set_result(approved)

    def _withdraw(self, id: str) -> None:
        del self._open[id]
        self._connection.send(type="withdraw", id=id)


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
