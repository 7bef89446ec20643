"""The `ask` actor's questions, on their way to Pi's dialog and back."""

import contextlib
from concurrent.futures import Future, InvalidStateError

from hookit_actors import Event, Invocation, ToolCall, ToolResult
from hookit_actors.hosts._jsonrpc import Connection
from hookit_actors.hosts.pi._listing import as_text

_SUBJECT_CHARACTERS = 600


class DialogQuestions:
    """The questions that have no answer yet, by their Invocation's id."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._open: dict[str, Future[bool]] = {}

    def ask(self, question: str, invocation: Invocation) -> Future[bool]:
        """A timeout or an abort cancels the Future, which takes the dialog down."""
        answer: Future[bool] = Future()
        self._open[invocation.id] = answer
        answer.add_done_callback(lambda _: self._withdraw(invocation.id))
        details = [f"Asked by {invocation.hook.ref}", *describe(invocation.event)]
        self._connection.notify("ask", id=invocation.id, question=question, details=details)
        return answer

    def answer(self, *, id: str, approved: bool) -> None:
        with contextlib.suppress(KeyError, InvalidStateError):  # The answer came too late.
            self._open[id].set_result(approved)

    def _withdraw(self, id: str) -> None:
        del self._open[id]
        self._connection.notify("withdraw", id=id)


def describe(event: Event) -> list[str]:
    """What a person is asked about: the Event's name, then a line for each field."""
    fields = event.to_dict()
    name = fields.pop("event")
    if isinstance(event, ToolCall | ToolResult):
        name = f"{name} {event.tool_name}"
        fields = fields["input"]
    texts = [f"{key}: {as_text(value)}" for key, value in fields.items()]
    lines = [name]
    room = _SUBJECT_CHARACTERS
    for text in sorted(texts, key=len):  # A long `content` must not push `path` out of sight.
        if room > 0:
            lines.append(f"  {text[:room]}")
        room -= len(text)
    if room < 0:
        lines.append(f"  … and {-room:,} more characters, not shown")
    return lines
