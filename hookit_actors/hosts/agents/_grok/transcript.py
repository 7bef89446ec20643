"""Grok CLI's transcripts."""

import datetime
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.settings_files import member
from hookit_actors.hosts.agents._grok import sessions
from hookit_actors.hosts.agents._transcripts.lines import LineReader
from hookit_actors.hosts.agents._transcripts.records import AgentCall


class GrokReader(LineReader):
    agent = "grok"

    @staticmethod
    def files() -> Iterable[Path]:
        return sessions.sessions_folder(os.environ).glob("*/*/updates.jsonl")

    @staticmethod
    def recognises(record: Json) -> bool:
        return member(record, "params", "update", "sessionUpdate") is not None

    @staticmethod
    def directory_in(record: Json, file: Path) -> object:
        directory = sessions.directory_of(file.absolute().parent)
        return directory if directory.startswith("/") else None  # The file has been copied elsewhere.

    def calls(self, record: Json) -> Iterator[AgentCall]:
        update = member(record, "params", "update")
        if member(update, "sessionUpdate") != "tool_call":
            return
        name = member(update, "_meta", "x.ai/tool", "name") or update["title"]
        time = datetime.datetime.fromtimestamp(record["timestamp"], datetime.UTC)
        yield AgentCall(
            name=update["rawInput"]["tool_name"] if name == "use_tool" else name,
            arguments=update["rawInput"],
            id=update.get("toolCallId"),
            time=time.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            directory=self.directory,
        )


READER = GrokReader
