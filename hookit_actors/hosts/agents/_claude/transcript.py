"""Claude Code's transcripts. A subagent has a file of its own, in a folder beside its session's."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.settings_files import folder_in, member
from hookit_actors.hosts.agents._transcripts.lines import LineReader
from hookit_actors.hosts.agents._transcripts.records import AgentCall


class ClaudeReader(LineReader):
    agent = "claude"

    @staticmethod
    def files() -> Iterable[Path]:
        return folder_in("CLAUDE_CONFIG_DIR", "~/.claude").glob("projects/*/**/*.jsonl")

    @staticmethod
    def recognises(record: Json) -> bool:
        if "systemPayload" in record or member(record, "message", "parts"):  # Another agent's, with the same keys.
            return False
        is_message = record.get("type") in ("user", "assistant") and "message" in record
        return is_message or record.keys() >= {"type", "sessionId"}

    @staticmethod
    def directory_in(record: Json, file: Path) -> object:
        return record.get("cwd")

    def calls(self, record: Json) -> Iterator[AgentCall]:
        if record.get("type") != "assistant" or isinstance(record["message"]["content"], str):
            return
        for block in record["message"]["content"]:
            if block["type"] == "tool_use":
                yield AgentCall(
                    name=block["name"],
                    arguments=block.get("input"),
                    id=block.get("id"),
                    time=record.get("timestamp"),
                    directory=self.directory,
                    cwd=record.get("cwd"),
                )


READER = ClaudeReader
