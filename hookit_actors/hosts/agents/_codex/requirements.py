"""Codex's managed file, which is TOML. Each line of ours ends with a mark, so that it can be taken out again."""

import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._setup.changes import CannotEdit, FileChange, read_file
from hookit_actors.hosts.agents._setup.settings import member

_MARK = "  # hookit setup"
_OUR_LINE = re.compile(rf"^.*{_MARK}\r?\n", re.MULTILINE)
_FEATURES = re.compile(r"^\[features\].*\n", re.MULTILINE)
_PIN = f"hooks = true{_MARK}\n"  # Without it, a project could switch all hooks off.


def change(path: Path, entries: dict[str, Json] | None) -> FileChange:
    """Put in these entries, by the Event's name. None takes ours out."""
    hooks = "".join(f"{line}{_MARK}\n" for line in _lines(entries or {}))
    by_hand = f"[features]{_MARK}\n{_PIN}{hooks}" if entries else None
    before = read_file(path)
    after = _OUR_LINE.sub("", before or "")
    try:
        if entries:
            after = _pinned(after if after.endswith("\n") or not after else f"{after}\n") + hooks
        if member(tomllib.loads(after), "features", "hooks") is False and entries:
            raise CannotEdit(path, "switches hooks off", by_hand=by_hand)
    except tomllib.TOMLDecodeError as error:
        raise CannotEdit(path, f"would not be valid TOML ({error})", by_hand=by_hand) from None
    result = FileChange(path, before, after if after or before == "" else None)
    result.check_writable(by_hand=by_hand)
    return result


def _pinned(text: str) -> str:
    if member(tomllib.loads(text), "features", "hooks") is not None:
        return text
    if header := _FEATURES.search(text):
        return text[: header.end()] + _PIN + text[header.end() :]
    return f"{text}[features]{_MARK}\n{_PIN}"


def _lines(entries: dict[str, Json]) -> Iterator[str]:
    for native_event, entry in entries.items():
        yield f"[[hooks.{native_event}]]"
        yield f"[[hooks.{native_event}.hooks]]"
        for name, value in entry["hooks"][0].items():
            yield f"{name} = {json.dumps(value, ensure_ascii=False)}"
