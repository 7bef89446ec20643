"""An agent's tool call as Hooks see it, which is by Pi's names, and a rewritten one back in the agent's shape."""

import contextlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import attrs

from hookit_actors import EventError
from hookit_actors._operations.patches import PatchedFile, read_patch
from hookit_actors.hosts._core.renaming import to_hook_names, to_own_names
from hookit_actors.hosts.agents._common.answer import Json

_SUBJECTS = {"bash": "command", "read": "path", "write": "path", "edit": "path", "delete": "path"}
EDIT_FIELDS = ("oldText", "newText")
_NOT_IN_A_NAME = re.compile(r"\W", re.ASCII)


class Part(NamedTuple):
    """What one Event is about. Most calls have one part, and a call that names several files has one for each."""

    tool_name: str
    input: Json


@attrs.frozen
class Tool:
    """One of an agent's tools."""

    name: str
    """What Hooks call it."""

    fields: Mapping[str, str] = attrs.field(factory=dict)
    """Pi's name for each field that the agent calls otherwise. The other fields keep their names."""

    cwd_field: str | None = attrs.field(default=None, kw_only=True)
    """The field that says in which folder a command runs."""

    needs_subject: bool = attrs.field(default=True, kw_only=True)
    """Whether a call without its command or path is one that we have misread."""

    takes_only: frozenset[str] | None = attrs.field(default=None, kw_only=True)
    """The only fields that the agent takes from a rewrite, if it does not take all."""

    readings: Callable[[Json], list[Json]] = attrs.field(default=lambda arguments: [arguments], kw_only=True)
    """The arguments as the agent really takes them, once for each file or address, and still by its own names."""

    def parts(self, arguments: Any) -> list[Part]:
        """Raises EventError for a call that cannot be read, since no Hook would match it."""
        if not isinstance(arguments, dict):
            raise EventError(f"the input of this {self.name} call is not an object")
        inputs = list(map(self._in_pis_terms, self.readings(arguments)))
        subject = _SUBJECTS.get(self.name) if self.needs_subject else None
        if subject and not all(isinstance(each.get(subject), str) for each in inputs):
            raise EventError(f"this {self.name} call has no {subject}")
        return [Part(self.name, each) for each in inputs]

    def rewritten(self, arguments: Json, new_input: Json) -> Json | None:
        """The arguments that make the agent run just what the Hooks passed, or None if there are none."""
        fields = dict(new_input)
        if self._is_one_edit:
            edits = fields.pop("edits", None)
            if not (isinstance(edits, list) and len(edits) == 1 and isinstance(edits[0], dict)):
                return None
            fields |= edits[0]
        new = to_own_names(fields, self.fields)
        (path_field,) = to_own_names({"path": None}, self.fields)
        if self.fields and isinstance(arguments.get(path_field), list) and path_field in new:
            new[path_field] = [new[path_field]]
        if self.takes_only is not None and not new.keys() <= self.takes_only:
            return None
        # The Hooks read its relative paths from the old folder.
        if self.cwd_field and new.get(self.cwd_field) != arguments.get(self.cwd_field):
            return None
        try:
            is_same_call = self.parts(new) == [Part(self.name, new_input)]
        except EventError:
            return None
        return new if is_same_call and len(self.parts(arguments)) == 1 else None

    @property
    def _is_one_edit(self) -> bool:
        return "newText" in self.fields.values()

    def _in_pis_terms(self, arguments: Json) -> Json:
        fields = to_hook_names(arguments, self.fields)
        if self._is_one_edit:
            fields["edits"] = [{name: fields.pop(name) for name in EDIT_FIELDS if name in fields}]
        return fields


@attrs.frozen
class PatchTool(Tool):
    """A tool that takes a `*** Begin Patch` text. Hooks see a `write`, an `edit` or a `delete` for each file."""

    name: str = "apply_patch"

    def parts(self, arguments: Any) -> list[Part]:
        values = arguments.values() if isinstance(arguments, dict) else [arguments]
        changes = [change for text in values if isinstance(text, str) for change in read_patch(text)]
        if not changes:
            raise EventError("this patch names no file")
        return [part for change in changes for part in _parts_of(change)]

    def rewritten(self, arguments: Json, new_input: Json) -> Json | None:
        return None


def _parts_of(change: PatchedFile) -> Iterator[Part]:
    lines = (change.diff or "").split("\n")[:-1]
    if change.type == "delete_file" or change.move_to:
        yield Part("delete", {"path": change.path})
    if change.type == "create_file":
        content = "".join(f"{line.removeprefix('+')}\n" for line in lines)
        yield Part("write", {"path": change.path, "content": content})
    if change.type == "update_file":
        yield Part("edit", {"path": change.move_to or change.path, "edits": _edits(lines)})


def _edits(lines: list[str]) -> list[Json]:
    """An edit for each hunk, with the lines that it takes out and puts in."""
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith("@@"):
            hunks.append([])
        else:
            hunks[-1].append(line)
    return [{"oldText": _marked(hunk, "-"), "newText": _marked(hunk, "+")} for hunk in hunks if hunk]


def _marked(hunk: list[str], mark: str) -> str:
    return "\n".join(line[1:] for line in hunk if line.startswith(mark))


def decode_json_arguments(arguments: Any) -> Any:
    """A text is JSON, unless it is a patch."""
    if isinstance(arguments, str):
        with contextlib.suppress(ValueError):
            return json.loads(arguments)
    return arguments


def one_for_each(arguments: Json, field: str, values: Iterable[str]) -> list[Json]:
    """Return the arguments with each of these values in that field, or as they are if there are no values."""
    return [{**arguments, field: value} for value in dict.fromkeys(values)] or [arguments]


def texts_in(value: Any) -> list[str]:
    """For a field that takes one text or a list of them."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def mcp_tool(server: str, name: str) -> Tool:
    """Spelt as Pi spells it."""
    return Tool(_NOT_IN_A_NAME.sub("_", f"mcp__{server}__{name}"))


def other_tool(name: str) -> Tool:
    """A tool that Pi does not have keeps its name and its fields."""
    if name.startswith("mcp__"):
        server, _, rest = name.removeprefix("mcp__").partition("__")
        return mcp_tool(server, rest)
    return Tool(name, needs_subject=False)
