"""Codex's managed file, which is TOML. It is edited in place, so the administrator's comments and layout stay."""

from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Table

from hookit_actors.hosts.agents._codex.host import HOST
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.settings_files import member
from hookit_actors.hosts.agents._setup.changes import CannotEdit, FileChange, read_file
from hookit_actors.hosts.agents._setup.command import event_of

_MARK = "# hookit setup"  # How `--remove` tells the settings that we added from the administrator's own.
_DROPPED = "# dropped by hookit setup"


def change(path: Path, entries: dict[str, Json] | None) -> FileChange:
    """Put in these entries, by the Event's name. None takes ours out."""
    by_hand = _with_ours("", entries) if entries else None
    before = read_file(path)
    try:
        after = _without_ours(before or "")
        if entries:
            after = _with_ours(after, entries)
        settings = tomlkit.parse(after).unwrap()
    except TOMLKitError as error:
        raise CannotEdit(path, f"would not be valid TOML ({error})", by_hand=by_hand) from None
    except (TypeError, AttributeError):
        raise CannotEdit(path, "does not have the shape of Codex's settings", by_hand=by_hand) from None
    if entries and member(settings, "features", "hooks") is False:
        raise CannotEdit(path, "switches hooks off", by_hand=by_hand)
    if before and settings == tomlkit.parse(before).unwrap():
        after = before
    result = FileChange(path, before, after if after or before == "" else None)
    result.check_writable(by_hand=by_hand)
    return result


def _with_ours(text: str, entries: dict[str, Json]) -> str:
    if text and not text.endswith("\n"):
        text += "\n"
    if "features" not in tomlkit.parse(text):
        text += f"[features]  {_MARK}\n"
    document: Any = tomlkit.parse(text)
    if "hooks" not in document["features"]:  # Without this, a project could switch all hooks off.
        document["features"]["hooks"] = tomlkit.item(True).comment(_MARK)
    ours = tomlkit.dumps({"hooks": {native_event: [entry] for native_event, entry in entries.items()}})
    return tomlkit.dumps(document) + ours.replace("\n\n", "\n")  # A blank line would outlast `--remove`.


def _without_ours(text: str) -> str:
    document = tomlkit.parse(text)
    groups = [group for each in document.get("hooks", {}).values() if isinstance(each, AoT) for group in each]
    for group in groups:
        handlers = group.get("hooks", [])
        ours = [each for each in handlers if isinstance(each, Table) and event_of(each.get("command"), HOST.name)]
        for handler in ours:
            _drop(handler)
        if ours and len(ours) == len(handlers):
            _drop(group)
    # Dotted keys may spread [features] over several tables.
    features: list[Any] = [
        each for key, each in document.body if key and key.key == "features" and isinstance(each, Table)
    ]
    for table in features:
        if "hooks" in table and table.item("hooks").trivia.comment == _MARK:
            del table["hooks"]
            if not table and table.trivia.comment == _MARK:
                _drop(table)
    return "".join(line for line in tomlkit.dumps(document).splitlines(keepends=True) if _DROPPED not in line)


def _drop(table: Table) -> None:
    """Take out the table's values, and flag its header. Deleting it would also delete the comments that follow it."""
    for name in [name for name, value in table.items() if not isinstance(value, AoT)]:
        del table[name]
    table.comment(_DROPPED)
