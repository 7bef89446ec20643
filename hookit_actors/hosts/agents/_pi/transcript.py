"""Pi's transcripts. The calls of every branch of a session count, since each was made."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hookit_actors import EventError
from hookit_actors._catalog.files import agent_directory
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.tools import EDIT_FIELDS
from hookit_actors.hosts.agents._transcripts.lines import LineReader
from hookit_actors.hosts.agents._transcripts.records import AgentCall


class PiReader(LineReader):
    agent = "pi"

    @staticmethod
    def files() -> Iterable[Path]:
        yield from agent_directory().glob("sessions/*/*.jsonl")
        if named := os.environ.get("PI_CODING_AGENT_SESSION_DIR"):
            yield from Path(named).expanduser().glob("*.jsonl")

    @staticmethod
    def recognises(record: Json) -> bool:
        return (record.get("type") == "session" and "cwd" in record) or (
            record.get("type") == "message" and "message" in record
        )

    @staticmethod
    def directory_in(record: Json, file: Path) -> object:
        return record.get("cwd")

    def calls(self, record: Json) -> Iterator[AgentCall]:
        if record.get("type") != "message":
            return
        message = record["message"]
        if message["role"] == "assistant":
            yield from (self._call(block, record) for block in message["content"] if block["type"] == "toolCall")
        if nested := message.get("nestedCalls"):  # Those that a script made.
            kept = [call for call in nested["calls"] if "arguments" in call]
            yield from (self._call(call, record) for call in kept)
            if len(kept) < len(nested["calls"]) or not nested["complete"]:
                raise EventError("Pi did not keep all of this script's calls")

    def _call(self, call: Json, record: Json) -> AgentCall:
        arguments = call.get("arguments")
        if call["name"] == "edit" and isinstance(arguments, dict):
            arguments = _with_list_of_edits(arguments)
        return AgentCall(
            name=call["name"],
            arguments=arguments,
            id=call.get("id"),
            time=record.get("timestamp"),
            directory=self.directory,
        )


def _with_list_of_edits(arguments: Json) -> Json:
    """The transcript has what the model wrote. Pi takes several spellings, and shows its extensions just one."""
    edits: Any = arguments.get("edits", [])
    if isinstance(edits, str):
        with contextlib.suppress(ValueError):
            edits = json.loads(edits)
    if not isinstance(edits, list):
        edits = [edits]
    fields = dict(arguments)
    if all(isinstance(fields.get(name), str) for name in EDIT_FIELDS):
        edits = [*edits, {name: fields.pop(name) for name in EDIT_FIELDS}]
    return {**fields, "edits": edits}


READER = PiReader
