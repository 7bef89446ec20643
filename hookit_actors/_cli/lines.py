"""Reading Events from JSON Lines."""

import io
import json
from collections.abc import Iterator
from typing import Any

import attrs

from hookit_actors import Context, Event, EventError
from hookit_actors._cli.terminal import complain
from hookit_actors._model.codec import kind_of
from hookit_actors._model.events import over_limit
from hookit_actors._model.jsonlines import JsonLine, LineTooLong, UndecodableRest, read_json_lines
from hookit_actors._model.jsonvalue import MAX_BYTES, MAX_DEPTH, JsonObject

_ONE_PER_LINE = "write each Event as one object on one line (JSON Lines); `jq -c` converts"


@attrs.frozen
class EventLine:
    number: int
    size: int
    event: Event
    session: str | None
    context: Context
    case: JsonObject  # the fields that make it a test case, unchecked


@attrs.frozen
class BadLine:
    number: int
    message: str
    size = 0

    def to_dict(self) -> dict[str, Any]:
        return {"error": {"line": self.number, "message": self.message}}


def open_events(path: str) -> io.BufferedReader:
    """`-` is stdin, as a reader of its own: Python cannot exit while a thread waits on that of `sys.stdin`."""
    return open(0 if path == "-" else path, "rb", closefd=path != "-")


def _parse(line: JsonLine) -> Any:
    text = line.text
    if text.startswith("["):
        raise EventError(f"is a JSON array; {_ONE_PER_LINE}")
    try:
        return line.parse()
    except LineTooLong as error:
        raise EventError(f"the Event is larger than {MAX_BYTES // 2**20} MiB") from error
    except UndecodableRest as error:
        raise EventError(f"the rest of the input is not {error}") from error
    except UnicodeEncodeError as error:
        raise EventError(f"column {error.start + 1}: is not UTF-8") from error
    except json.JSONDecodeError as error:
        if text.startswith(("//", "/*", "#", "```")):
            raise EventError("is a comment or a Markdown fence, and JSON Lines has neither") from error
        if error.pos >= len(text) or not text.startswith("{"):
            raise EventError(
                f"is not a whole Event: cut short, or spread over several lines; {_ONE_PER_LINE}"
            ) from error
        raise EventError(f"column {error.pos + 1}: is not JSON: {error.msg}") from error
    except RecursionError as error:
        raise EventError(f"the Event is nested more than {MAX_DEPTH} deep") from error
    except ValueError as error:
        raise EventError("the Event holds an integer of more than 4,200 digits") from error


def event_line(number: int, size: int, data: Any) -> EventLine:
    event = Event.from_dict(data)
    if limit := over_limit(event):
        raise EventError(limit)
    session, context = data.get("session"), data.get("context")
    if not isinstance(session, str | None):
        raise EventError(f"session: must be a string, not {kind_of(session)}")
    case = {key: data[key] for key in ("name", "env", "files", "links", "expect") if key in data}
    return EventLine(number, size, event, session, Context.from_dict({} if context is None else context), case)


def command_line(script: str) -> EventLine:
    """The line of a bash call of this script."""
    return event_line(1, len(script), {"event": "tool_call", "toolName": "bash", "input": {"command": script}})


def read_lines(stream: io.BufferedReader) -> Iterator[EventLine | BadLine]:
    if stream.isatty():
        complain("notice", "Reading Events from the terminal, one JSON object per line. End with Ctrl-D.")
    for line in read_json_lines(stream, longest=MAX_BYTES):
        try:
            yield event_line(line.number, len(line.text), _parse(line))
        except EventError as error:
            yield BadLine(line.number, str(error))
