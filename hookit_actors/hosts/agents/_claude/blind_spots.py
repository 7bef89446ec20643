"""What Claude Code does, or shows to its model, with no Event for it."""

import html
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from hookit_actors._catalog.stamps import Stamps
from hookit_actors._catalog.worktrees import work_tree_top
from hookit_actors.hosts.agents._claude import skills
from hookit_actors.hosts.agents._claude.results import WRITING_TOOLS
from hookit_actors.hosts.agents._claude.tools import FILE_FIELDS
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.blind_spots import BlindSpot, SideChannel, UnseenResult, reads_of
from hookit_actors.hosts.agents._common.host import AgentRequest
from hookit_actors.hosts.agents._common.tools import Part, texts_in

_MENTION = re.compile(r'(?<!\S)@(?:"([^"]+)"|([^\s#]*\w))')
_NOTIFICATION = re.compile(r"<task-id>([^<]*)</task-id>|<event>(.*?)(?:</event>|$)", re.DOTALL)
_SCHEDULING_TOOLS = ("CronCreate", "ScheduleWakeup")
_LARGEST_FOLLOWED_FILE = 2**20
_MOST_FOLLOWED_FILES = 100
_LINES_AROUND_A_CHANGE = 8


def of_call(request: AgentRequest) -> BlindSpot:
    tool = request.payload["tool_name"]
    arguments = request.payload["tool_input"]
    if tool == "Skill":
        return _skill(request)
    if tool == "ExitWorktree" and arguments.get("action") == "remove" and arguments.get("discard_changes"):
        top = work_tree_top(Path(request.payload["cwd"]), Stamps()) or request.payload["cwd"]
        return BlindSpot([Part("bash", {"command": f"git worktree remove --force {shlex.quote(str(top))}"})])
    if tool == "Monitor" and "agent_id" in request.payload:  # Only the main agent's output is known to pass a hook.
        return BlindSpot(unseen_tools=["bash"], advice="Use Bash with run_in_background, and Read its output file.")
    if tool in _SCHEDULING_TOOLS and (reads := list(_mentioned(arguments.get("prompt") or "", request))):
        return BlindSpot(reads, unseen_tools=["read"], advice="Name the file without an @.")
    fields = FILE_FIELDS.get(tool, {})
    return BlindSpot(
        [Part(verb, {"path": path}) for name, verb in fields.items() for path in texts_in(arguments.get(name))]
    )


def _skill(request: AgentRequest) -> BlindSpot:
    calls: list[Part] = []
    advice = ""
    for file, text in skills.texts_of(request):
        own = [Part("bash", {"command": command}) for command in skills.commands_in(text)]
        own += _mentioned(text, request)
        if own:
            calls += own
            advice = f"Read {file} and follow it. Run the commands after its `!`, and read its @files, yourself."
    return BlindSpot(calls, unseen_tools={call.tool_name for call in calls}, advice=advice)


def _mentioned(text: str, request: AgentRequest) -> Iterator[Part]:
    names = (quoted or bare for quoted, bare in _MENTION.findall(text))
    return reads_of(names, request.payload["cwd"], request.environment)


class Reminders(SideChannel):
    """A Monitor's output comes as a prompt. A change to a file that the model has written is shown with no Event."""

    def __init__(self) -> None:
        self._monitors: dict[str, Part] = {}
        self._written: dict[str, tuple[int, list[str]]] = {}
        """Each file's time of change and lines, when the model last knew them."""

    def note_result(self, payload: Json, parts: Sequence[Part]) -> None:
        response = payload.get("tool_response")
        if payload["tool_name"] == "Monitor" and isinstance(response, dict):
            self._monitors[str(response.get("taskId"))] = parts[0]
        elif payload["tool_name"] in WRITING_TOOLS and response:
            path = os.path.join(payload["cwd"], parts[0].input["path"])
            self._written.pop(path, None)
            self._written[path] = _changed_at(path), _lines_of(path)
            if len(self._written) > _MOST_FOLLOWED_FILES:
                del self._written[next(iter(self._written))]

    def take_results(self, payload: Json) -> list[UnseenResult]:
        return [*self._monitor_events(payload.get("prompt", "")), *self._changes()]

    def _monitor_events(self, prompt: str) -> Iterator[UnseenResult]:
        unknown = part = Part("bash", {"command": ""})
        for task, event in _NOTIFICATION.findall(prompt) if "<task-notification>" in prompt else ():
            if task:
                part = self._monitors.get(task, unknown)
            else:
                yield UnseenResult(part, html.unescape(event))

    def _changes(self) -> Iterator[UnseenResult]:
        for path, (known_at, known) in self._written.items():
            if (changed_at := _changed_at(path)) != known_at:
                lines = _lines_of(path)
                self._written[path] = changed_at, lines
                if lines and lines != known:
                    yield UnseenResult(Part("read", {"path": path}), _around_the_changes(known, lines), lasts=True)


def _changed_at(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def _lines_of(path: str) -> list[str]:
    """Empty for a file that is gone, or too large to follow."""
    try:
        is_small = os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_FOLLOWED_FILE
        return Path(path).read_text(encoding="utf-8", errors="replace").split("\n") if is_small else []
    except OSError:
        return []


def _around_the_changes(old: list[str], new: list[str]) -> str:
    """Return the new lines from the first change to the last, and a few on either side."""
    same_at_start = _common_length(old, new)
    same_at_end = _common_length(old[same_at_start:][::-1], new[same_at_start:][::-1])
    start = max(0, same_at_start - _LINES_AROUND_A_CHANGE)
    return "\n".join(new[start : len(new) - same_at_end + _LINES_AROUND_A_CHANGE])


def _common_length(one: list[str], other: list[str]) -> int:
    differences = (index for index, (left, right) in enumerate(zip(one, other, strict=False)) if left != right)
    return next(differences, min(len(one), len(other)))
