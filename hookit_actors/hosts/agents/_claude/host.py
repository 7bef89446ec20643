"""Claude Code's Events, and what it can do."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from hookit_actors._catalog.files import expand_home
from hookit_actors._catalog.stamps import Stamps
from hookit_actors._catalog.worktrees import work_tree_top
from hookit_actors._model import claude_names
from hookit_actors.hosts.agents._claude import blind_spots, results, tools
from hookit_actors.hosts.agents._claude.recognising import names_its_transcript
from hookit_actors.hosts.agents._claude.replies import REPLIES
from hookit_actors.hosts.agents._common.added_directories import DirectoryRecords
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.host import Host, ToolOutput
from hookit_actors.hosts.agents._common.variables import ProjectVariable, settings_variables


def _read_result(payload: Json) -> ToolOutput:
    return ToolOutput(results.read(payload), is_error="error" in payload)


def _failed_calls(payload: Json) -> list[str]:
    return [call["tool_use_id"] for call in payload["tool_calls"] if results.is_failed_command(call)]


def project_settings(folder: Path) -> list[Path]:
    """Return the settings files of a session that starts in this folder. The last counts most."""
    top = work_tree_top(folder, Stamps()) or folder
    return [
        folder / ".claude/settings.json",
        top / ".claude/settings.local.json",
        folder / ".claude/settings.local.json",
    ]


def _project_variables(folder: Path, environment: Mapping[str, str]) -> Iterator[ProjectVariable]:
    users_folder = expand_home("~/.claude", environment).resolve()  # A session may start in the home.
    for file in project_settings(folder):
        if file.parent.resolve() != users_folder:
            yield from settings_variables(file)


HOST = Host(
    name="claude",
    replies=REPLIES,
    events=claude_names.EVENTS,
    tools=tools.TOOLS,
    other_tools=tools.OTHER_TOOLS,
    takes_context_at={"session_start", "user_prompt", "tool_call", "tool_result", "turn_end"},
    can_halt_at={"user_prompt", "tool_call", "tool_result", "turn_end", "agent_end"},
    directory_variable=claude_names.PROJECT_VARIABLE,  # The payload's `cwd` follows the model's `cd`.
    read_result=_read_result,
    # With nobody there, it denies the call by itself. An agent that only looks like it might run the call.
    can_ask=lambda request, tool: names_its_transcript(request.payload, request.environment),
    failed_calls=_failed_calls,
    blind_spot=blind_spots.of_call,
    side_channel=blind_spots.Reminders,
    directory_records=DirectoryRecords(
        b"additionalWorkingDirectories", lambda record: record["attachment"]["snapshot"]["additionalWorkingDirectories"]
    ),
    project_variables=_project_variables,
)
