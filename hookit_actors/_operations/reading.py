"""Reading a tool call as Operations."""

import dataclasses
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from hookit_actors._operations.bash import expand_braces
from hookit_actors._operations.bash.limits import ScriptTooComplex
from hookit_actors._operations.bash.tree import Text, Word
from hookit_actors._operations.budget import ReadingBudget
from hookit_actors._operations.changes import changes_to
from hookit_actors._operations.disk import Disk, with_disk
from hookit_actors._operations.hosts import hosts_in_url
from hookit_actors._operations.operation import UNKNOWN, Access, AccessKind, Changes, Details, Operation, Surroundings
from hookit_actors._operations.patches import added_text, patch_accesses
from hookit_actors._operations.paths import access_to, included, meant_by_file_tool, path_in_url
from hookit_actors._operations.script import read_scripts
from hookit_actors._operations.shell import literal

SCRIPT_KEYS = ("command", "cmd")
_PATH_KEYS = ("path", "file_path")
_NOT_TEXT = (*_PATH_KEYS, "type", "moveTo")
_LISTING_TOOLS = ("ls", "find")
_READING_TOOLS = ("read", "grep")
_CHANGING_TOOLS: dict[str, AccessKind] = {
    "write": "writes",
    "edit": "writes",
    "apply_patch": "writes",
    "delete": "deletes",
}


def read_operations(
    tool_name: str,
    tool_input: Mapping[str, Any],
    surroundings: Surroundings,
    *,
    disk: Disk | None = None,
    brief: bool = False,
) -> tuple[Operation, ...]:
    """What a call does. With no disk, paths are only as they are written.

    Raises ScriptTooComplex past a limit. A `brief` reading has far lower limits, so that it holds up nobody, and
    gives the same Operations if it gives any.
    """
    budget = ReadingBudget(brief=brief)
    tool = tool_name.lower()
    scripts = list({script: None for key in SCRIPT_KEYS if (script := _script(tool, tool_input.get(key)))})
    try:
        operations = read_scripts(scripts, surroundings, budget, disk) if scripts else []
    except RecursionError:
        raise ScriptTooComplex("the script is nested too deep") from None
    if tool != "bash":  # Another tool's `command` may be no shell script at all.
        operations = [dataclasses.replace(operation, changes="anything") for operation in operations]
    operations += _file_operations(tool, tool_input, surroundings, budget)
    return with_disk(tuple(operations), disk) if disk else tuple(operations)


def _script(tool: str, value: Any) -> str | None:
    if isinstance(value, str):
        return None if tool == "apply_patch" and value.lstrip().startswith("*** ") else value
    if isinstance(value, tuple | list) and all(isinstance(word, str) for word in value):
        return shlex.join(value)
    return None


def _file_operations(
    tool: str, tool_input: Mapping[str, Any], surroundings: Surroundings, budget: ReadingBudget
) -> list[Operation]:
    if tool in _LISTING_TOOLS:
        return [Operation(folder=surroundings.cwd, changes="nothing")]
    kind = _CHANGING_TOOLS.get(tool, "reads")
    if tool == "apply_patch" and (tool_input.get("type") == "delete_file" or tool_input.get("moveTo")):
        kind = "deletes"
    paths = [path for key in _PATH_KEYS if isinstance(path := tool_input.get(key), str)]
    if tool == "grep":
        paths = paths or ["."]
    accesses = []
    for path in paths:
        budget.spend(characters=len(path))
        accesses += _spellings(kind, path, surroundings, recursive=tool == "grep")
    if tool == "grep" and isinstance(glob := tool_input.get("glob"), str):
        accesses += _searched(glob, accesses[0].path, budget)
    texts = tuple(_new_texts(tool_input, budget)) if kind != "reads" else ()
    if tool == "apply_patch" and not paths:
        for text in texts:
            budget.spend(characters=len(text))
            accesses += patch_accesses(text, surroundings.cwd)
    hosts = []
    for url in _urls(tool_input):
        budget.spend(words=1, characters=len(url))
        hosts += hosts_in_url(url)
        if local_path := path_in_url(url):
            accesses.append(access_to("reads", literal(local_path), surroundings.cwd))
    if not accesses and not texts and not hosts:
        return []
    if tool == "apply_patch":
        texts = tuple(map(added_text, texts))
    details = Details(accesses=tuple(accesses), hosts=tuple(hosts), texts=texts)
    return [Operation(folder=surroundings.cwd, changes=_changes(tool, accesses), _details=details)]


def _urls(tool_input: Mapping[str, Any]) -> list[str]:
    given = tool_input.get("url")
    return [url for url in (given if isinstance(given, tuple | list) else [given]) if isinstance(url, str)]


def _changes(tool: str, accesses: list[Access]) -> Changes:
    if tool in _READING_TOOLS:
        return "nothing"
    # Any other tool is only taken to read its path, and may well write it.
    return changes_to(accesses) if tool in _CHANGING_TOOLS and accesses else "anything"


def _spellings(kind: AccessKind, path: str, surroundings: Surroundings, *, recursive: bool) -> list[Access]:
    """The path as Pi reads it, and also as it stands if it starts with `@`, which other hosts keep."""
    meant = meant_by_file_tool(path, surroundings.home)
    if not meant and kind != "reads":
        meant = f"/{UNKNOWN}"  # there is no telling what a tool makes of an empty path
    accesses = [access_to(kind, literal(meant), surroundings.cwd, recursive=recursive)]
    if path.startswith("@"):
        as_it_stands = access_to(kind, literal(path), surroundings.cwd, recursive=recursive)
        accesses.append(as_it_stands._replace(is_argument=False))
    return accesses


def _searched(glob: str, folder: str, budget: ReadingBudget) -> list[Access]:
    budget.spend(characters=len(glob))
    word = Word((Text(glob, quoted=False),), glob)
    accesses = []
    for alternative in expand_braces(word, max_words=budget.words_left) or [word]:
        budget.spend(words=1, characters=len(glob) + len(folder))
        accesses += included(alternative.literal or "", folder)
    return accesses


def _new_texts(tool_input: Mapping[str, Any], budget: ReadingBudget) -> Iterator[str]:
    """Every string in a writing tool's input, except its path and the text that it replaces."""
    pending: list[Any] = [tool_input]
    while pending:
        budget.spend(words=1)
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, Mapping):
            pending += [item for key, item in value.items() if key not in _NOT_TEXT and not key.startswith("old")]
        elif isinstance(value, tuple | list):
            pending += value
