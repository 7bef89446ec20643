"""Gemini CLI's transcripts. A message is written again whenever one of its calls changes its status."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.settings_files import folder_in
from hookit_actors.hosts.agents._transcripts.lines import LineReader, RecentIds
from hookit_actors.hosts.agents._transcripts.records import AgentCall

_MCP_TITLE = re.compile(r"(?P<tool_name>\S+) \((?P<server_name>.+) MCP Server\)")


class GeminiReader(LineReader):
    agent = "gemini"

    def __init__(self, directory: str) -> None:
        super().__init__(directory)
        self._seen = RecentIds()

    @staticmethod
    def files() -> Iterable[Path]:
        return folder_in("GEMINI_CLI_HOME", "~").glob(".gemini/tmp/*/chats/**/*.jsonl")

    @staticmethod
    def recognises(record: Json) -> bool:
        return "projectHash" in record or record.get("type") == "gemini"

    @staticmethod
    def directory_in(record: Json, file: Path) -> object:
        """The records hold only its hash. A file beside the folder of chats names it."""
        for folder in file.absolute().parents:
            if folder.name == "chats":
                with contextlib.suppress(OSError):
                    return os.fsdecode(folder.with_name(".project_root").read_bytes()).strip()
        return None

    def calls(self, record: Json) -> Iterator[AgentCall]:
        for call in record.get("toolCalls") or ():
            key = (record.get("id"), call["id"])
            if key in self._seen:
                continue
            self._seen.add(key)
            mcp = _MCP_TITLE.fullmatch(call.get("displayName") or "")
            yield AgentCall(
                name=call["name"],
                arguments=call.get("args"),
                id=call["id"],
                time=record.get("timestamp"),
                directory=self.directory,
                payload={"mcp_context": mcp.groupdict()} if mcp else None,
            )


READER = GeminiReader
