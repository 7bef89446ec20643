"""What is read from a transcript."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from hookit_actors import EventError
from hookit_actors.hosts.agents import _table
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.calls import TranslatedCall
from hookit_actors.hosts.agents._common.host import AgentRequest

_NOT_IN_A_PATH = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")

BAD_RECORD = (EventError, LookupError, TypeError, AttributeError, ValueError, RecursionError)
"""What reading a record raises if it does not have the shape that its agent gives it."""


class AgentCall(NamedTuple):
    """A tool call, with the name and arguments that the agent gives to its hooks."""

    name: str
    arguments: Any
    id: str | None
    time: str | None

    directory: str
    """The session's."""

    cwd: str | None = None
    """Where the agent stood, if not in the session's directory."""

    payload: Json | None = None
    """What else the agent's table needs in order to tell which tool this is."""


class RecordedCall(NamedTuple):
    """A tool call as Hooks see it. A call that names several files gives one of these for each."""

    agent: str
    file: Path
    line: int
    """In a database, the row."""

    id: str | None
    time: str | None
    directory: str
    cwd: str
    tool_name: str
    input: Json


class Unreadable(NamedTuple):
    """A line that was left out. `reason` holds nothing of its text."""

    file: Path
    line: int | None
    """None for the whole file, or all the rest of it."""

    reason: str


class Transcript(Protocol):
    @property
    def agent(self) -> str: ...

    @property
    def file(self) -> Path: ...

    def read(self, advance: Callable[[int], object]) -> Iterator[RecordedCall | Unreadable]:
        """`advance` is told of the progress, in steps that add up to about the file's size."""


def is_inside(directory: str, project: str) -> bool:
    return _is_folder_name(directory) and Path(os.path.realpath(directory)).is_relative_to(project)


def _is_folder_name(text: str) -> bool:
    """A transcript from Windows has other paths, and a damaged one may have any text."""
    return text.startswith("/") and not _NOT_IN_A_PATH.search(text)


def why_unreadable(error: Exception) -> str:
    if isinstance(error, EventError):
        return str(error)
    if isinstance(error, KeyError):
        return f"the record has no {error}"
    return "the record does not have the shape that its agent gives it"


def as_hooks_see_it(agent: str, call: AgentCall, file: Path, line: int) -> list[RecordedCall]:
    """By the same translation as a live call. Raises one of BAD_RECORD."""
    cwd = os.path.normpath(os.path.join(call.directory, call.cwd or ""))
    if not (_is_folder_name(call.directory) and _is_folder_name(cwd)):
        raise EventError("the call's folder is not an absolute POSIX path")
    recorded = RecordedCall(
        agent=agent,
        file=file,
        line=line,
        id=call.id if isinstance(call.id, str) else None,
        time=call.time if isinstance(call.time, str) else None,
        directory=call.directory,
        cwd=cwd,
        tool_name=call.name,
        input=call.arguments,
    )
    host = _table.hosts().get(agent)
    if host is None:  # Pi needs no translation, since Hooks know tools by its names.
        return [recorded]
    payload = {host.keys.tool_name: call.name, host.keys.arguments: call.arguments, "cwd": cwd, **(call.payload or {})}
    request = AgentRequest(event="tool_call", payload=payload, cwd=call.directory, environment=os.environ, parent_pid=0)
    live = TranslatedCall.read(host, request)
    return [recorded._replace(cwd=live.cwd or cwd, tool_name=part.tool_name, input=part.input) for part in live.parts]
