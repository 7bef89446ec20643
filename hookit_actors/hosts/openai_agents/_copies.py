"""Making the guarded copy of a tool, and telling it from any other."""

import copy
import dataclasses
from typing import TypeVar

import attrs
from agents import ApplyPatchTool, ShellTool, Tool

T = TypeVar("T")


def guarded_copy(tool: T, **changes: object) -> T:
    copied = copy.copy(tool)
    vars(copied).update(changes, _hookit_guarded=id(copied))
    return copied


def is_guarded(tool: Tool) -> bool:
    """False for a copy of a guarded copy, which may have been changed since."""
    return vars(tool).get("_hookit_guarded") == id(tool)


@attrs.frozen(kw_only=True)
class _KeptCopy:
    made_from: list[object]  # the original's identity and fields
    copy: Tool


def lasting_copy(tool: ShellTool | ApplyPatchTool, **changes: object) -> Tool:
    """The same copy until the tool changes. The SDK resumes a call that waited for approval only with the same tool."""
    made_from = [id(tool), *(getattr(tool, field.name) for field in dataclasses.fields(tool))]
    kept: _KeptCopy | None = vars(tool).get("_hookit_copy")
    if kept is None or kept.made_from != made_from:
        kept = _KeptCopy(made_from=made_from, copy=guarded_copy(tool, **changes))
        vars(tool)["_hookit_copy"] = kept
    return kept.copy
