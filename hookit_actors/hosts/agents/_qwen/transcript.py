"""Qwen Code's transcripts. A subagent has a file of its own."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.settings_files import folder_in, member
from hookit_actors.hosts.agents._transcripts.lines import LineReader
from hookit_actors.hosts.agents._transcripts.records import AgentCall

# Hooks are given the new names.
_OLD_NAMES = {"search_file_content": "grep_search", "replace": "edit", "task": "agent"}


class QwenReader(LineReader):
    agent = "qwen"

    @staticmethod
    def files() -> Iterable[Path]:
        return folder_in("QWEN_RUNTIME_DIR", str(folder_in("QWEN_HOME", "~/.qwen"))).glob("projects/*/*/**/*.jsonl")

    @staticmethod
    def recognises(record: Json) -> bool:
        return member(record, "message", "parts") is not None or "systemPayload" in record

    @staticmethod
    def directory_in(record: Json, file: Path) -> object:
        return record.get("cwd")

    def calls(self, record: Json) -> Iterator[AgentCall]:
        parts = record["message"]["parts"] if record.get("type") == "assistant" else []
        for call in (part["functionCall"] for part in parts if "functionCall" in part):
            name, arguments = call["name"], call.get("args")
            if name == "tool_call":  # By this, the model calls a tool that it had to look up.
                name, arguments = arguments["name"], arguments.get("arguments")
            yield AgentCall(
                name=_OLD_NAMES.get(name, name),
                arguments=arguments,
                id=call.get("id"),
                time=record.get("timestamp"),
                directory=self.directory,
                cwd=record.get("cwd"),
            )


READER = QwenReader
