"""What HooKit itself would refuse. It lists what HooKit has, so that no addition of ours can be forgotten here."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from hookit_actors._catalog.documents import HEADER
from hookit_actors._catalog.files import read_text
from hookit_actors._catalog.flat import is_entry
from hookit_actors._catalog.merging import Merger
from hookit_actors._catalog.parsing import parse
from hookit_actors._model.jsonvalue import JsonObject
from hookit_actors._model.text import quoted
from hookit_actors.errors import CatalogError

_HEADER = ("$schema", "repos")
_FIELDS = ("description", "event", "filter", "when", "shell", "action", "default", "preset")
_EVENTS = (
    "tool_call",
    "tool_result",
    "turn_end",
    "agent_end",
    "agent_settled",
    "session_before_switch",
    "session_before_fork",
    "hook_result",
)
_MODIFIER = re.compile(r"\(\?[ims-]+:")
_ESCAPE_OR_SET = re.compile(r"\\.|\[(?:\\.|[^\]\\])*+\]", re.DOTALL)


def unportable(merger: Merger) -> Iterator[str]:
    for origin, document in merger.documents:
        for ref, written in document.written.items():
            yield from (f"{origin}: {ref}: {problem}" for problem in _in_entry(written))
    for origin in dict.fromkeys(origin for origin, _ in merger.documents):
        yield from (f"{origin}: {problem}" for problem in _in_file(Path(origin)))


def _in_entry(written: JsonObject) -> Iterator[str]:
    if written.get("event", _EVENTS[0]) not in _EVENTS:
        yield f"event: HooKit has no {written['event']} Event"
    for key in written:
        if key not in _FIELDS:
            yield f"{key}: HooKit has no such field"
    for key, value in written.get("filter", {}).items():
        members = value if isinstance(value, tuple) else (value,)
        if any(isinstance(member, str) and _has_modifier(member) for member in members):
            yield f"filter.{quoted(key)}: HooKit takes a modifier such as (?i:…) only under Node 23 or later"


def _has_modifier(pattern: str) -> bool:
    return bool(_MODIFIER.search(_ESCAPE_OR_SET.sub("x", pattern)))


def _in_file(file: Path) -> Iterator[str]:
    if not file.is_file():
        return
    try:
        document = parse(read_text(file), str(file))
    except CatalogError:
        return  # which is reported as such
    for key in HEADER if isinstance(document, dict) else ():
        if key in document and key not in _HEADER and not is_entry(document[key]):
            yield f"{key}: HooKit has no such key"
    try:
        json.loads(file.read_bytes().decode())
    except ValueError:
        yield "HooKit reads only plain JSON in UTF-8: no comments, trailing commas or byte-order mark"
