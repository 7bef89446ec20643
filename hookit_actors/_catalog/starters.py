"""The starter Hooks and Presets, as the installed package has them. `use` names them."""

import functools
import json
from collections.abc import Mapping
from pathlib import Path

from hookit_actors._catalog.entries import read_entry
from hookit_actors._catalog.lists import NamedLists
from hookit_actors._model.entries import STARTER, Entry, Hook, runs_commands
from hookit_actors._model.jsonvalue import JsonObject, freeze
from hookit_actors._model.text import suggestion

STARTER_DIRECTORY = Path(__file__).with_name("starter")


@functools.cache
def written_entries() -> Mapping[str, JsonObject]:
    """By Hook Reference, with their named lists written out."""
    entries: dict[str, JsonObject] = {}
    for path in sorted((STARTER_DIRECTORY / "hooks").glob("*.json")):
        file = freeze(json.loads(path.read_bytes()))
        lists = NamedLists(file.get("lists", {}))
        entries |= {f"{STARTER}/{name}": lists.in_entry(entry) for name, entry in file.items() if name != "lists"}
    return entries


@functools.cache
def starter_entry(ref: str, *, default: bool) -> tuple[Entry, JsonObject]:
    """One entry with this `default`, and how a file would write it. Only those in use are compiled."""
    written = freeze({**written_entries()[ref], "default": default})
    entry = read_entry(ref, written)
    assert not isinstance(entry, list), entry
    return entry, written


def is_as_packaged(ref: str, written: JsonObject) -> bool:
    """Whether an entry is a starter entry just as `use` gives it. A copy from an earlier release is not."""
    packaged = written_entries().get(ref)
    return packaged is not None and written == freeze({**packaged, "default": written.get("default")})


def members_of(ref: str) -> tuple[str, ...]:
    """The Hooks of a starter Preset. Anything else has none."""
    return tuple(written_entries().get(ref, {}).get("preset", ()))


def runs_a_command(ref: str) -> bool:
    """Whether this starter Hook does, or a member of this starter Preset."""
    hooks = [starter_entry(each, default=True)[0] for each in members_of(ref) or (ref,)]
    return any(isinstance(hook, Hook) and runs_commands(hook) for hook in hooks)


def use_problem(ref: str) -> str | None:
    """Why `use` cannot name this."""
    known = written_entries()
    if ref in known:
        return None
    if f"{STARTER}/{ref}" in known:
        return f'is written "{STARTER}/{ref}"'
    if not ref.startswith(f"{STARTER}/") and not suggestion(ref, known):
        return f"is not of {STARTER}; `hookit install` copies the Hooks of other repositories into the file"
    from importlib.metadata import version  # slow to import

    hint = suggestion(ref, known) or "; a later version may have it"
    return f"is not a starter Hook or Preset of hookit-actors {version('hookit-actors')}, which is installed{hint}"
