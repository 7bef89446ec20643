"""Copilot CLI's transcripts."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.settings_files import folder_in
from hookit_actors.hosts.agents._common.tools import mcp_tool
from hookit_actors.hosts.agents._transcripts.lines import LineReader
from hookit_actors.hosts.agents._transcripts.records import AgentCall


class CopilotReader(LineReader):
    agent = "copilot"

    @staticmethod
    def files() -> Iterable[Path]:
        return folder_in("COPILOT_HOME", "~/.copilot").glob("session-state/*/events.jsonl")

    @staticmethod
    def recognises(record: Json) -> bool:
        return "data" in record and str(record.get("type")).startswith(("session.", "assistant.", "tool."))

    @staticmethod
    def directory_in(record: Json, file: Path) -> object:
        return _new_directory(record)

    def calls(self, record: Json) -> Iterator[AgentCall]:
        self.directory = _new_directory(record) or self.directory
        if record.get("type") != "tool.execution_start":
            return
        data = record["data"]
        name = data["toolName"]
        if data.get("mcpServerName"):  # A live call is told by the user's servers, which may have changed since.
            name = mcp_tool(data["mcpServerName"], data["mcpToolName"]).name
        yield AgentCall(
            name=name,
            arguments=data.get("arguments", {}),
            id=data.get("toolCallId"),
            time=record.get("timestamp"),
            directory=self.directory,
        )


def _new_directory(record: Json) -> str | None:
    match record:
        case {"type": "session.start" | "session.resume", "data": {"context": {"cwd": str(cwd)}}}:
            return cwd
        case {"type": "session.context_changed", "data": {"cwd": str(cwd)}}:
            return cwd
    return None


READER = CopilotReader
