"""`overrides`: changing what a Hook does when it fails, and which paths it sees, without copying it."""

import glob
import posixpath
from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from hookit_actors._catalog.entries import CHANGES_TAKE_NO_ON_FAIL, asking_problems, path_list_problems
from hookit_actors._catalog.lists import NamedLists
from hookit_actors._model.codec import converter, kind_of, unknown_fields
from hookit_actors._model.entries import Hook, changes_event
from hookit_actors._model.jsonvalue import JsonObject, freeze
from hookit_actors._model.kinds import OnFail


@attrs.frozen(kw_only=True)
class Override:
    """What one key of `overrides` says."""

    on_fail: OnFail | None = None
    excepted: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        fields = {"onFail": self.on_fail, "except": list(self.excepted)}
        return {key: value for key, value in fields.items() if value}


def read_override(data: Any, lists: NamedLists) -> Override | list[str]:
    """The Override, or its problems. `data` is frozen JSON."""
    if not isinstance(data, Mapping):
        return [f'must be an object such as {{"onFail": "ask"}}, not {kind_of(data)}']
    problems = list(unknown_fields(data, ["onFail", "except"]))
    if not data:
        problems.append('changes nothing: give it "onFail" or "except"')
    on_fail: OnFail | None = None
    excepted: tuple[str, ...] = ()
    if "onFail" in data:
        try:
            on_fail = converter.structure(data["onFail"], OnFail)  # type: ignore[arg-type]
        except ValueError as error:
            hint = '; to block, write "enforce"' if data["onFail"] == "block" else ""
            problems.append(f"onFail: {error}{hint}")
    if "except" in data:
        try:
            paths = lists.in_list(data["except"])
            excepted = paths if isinstance(paths, tuple) else (paths,)
            problems += (f"except: {problem}" for problem in path_list_problems(excepted))
        except ValueError as error:
            problems.append(f"except: {error}")
    return problems or Override(on_fail=on_fail, excepted=excepted)


def on_fail_problems(hook: Hook, on_fail: OnFail) -> Iterator[str]:
    """Why the Hook cannot take this `onFail`."""
    if changes_event(hook):
        yield CHANGES_TAKE_NO_ON_FAIL
    elif on_fail == "ask":
        yield from asking_problems(hook.event, has_action=hook.action is not None)


def with_on_fail(hook: Hook, written: JsonObject, on_fail: OnFail) -> tuple[Hook, JsonObject]:
    """The Hook and its entry, as if the entry had said this itself."""
    if hook.then is None:
        return attrs.evolve(hook, on_fail=on_fail), freeze({**written, "onFail": on_fail})
    then = "block" if on_fail == "enforce" else on_fail
    return attrs.evolve(hook, then=then, on_fail=on_fail), freeze({**written, "then": then})


def starting_at(folder: str, paths: tuple[str, ...]) -> tuple[str, ...]:
    """The path list, with the entries that start at the project made to start at this folder."""
    entries = []
    for entry in paths:
        path = entry.removeprefix("!")
        is_bare_name = "/" not in path and path not in (".", "..")
        if not is_bare_name and not path.startswith(("/", "~", "$")):
            entry = entry.removesuffix(path) + posixpath.normpath(f"{glob.escape(folder)}/{path}")
        entries.append(entry)
    return tuple(entries)
