"""What a patch in the format of `apply_patch` does."""

import re

from hookit_actors._operations.operation import Access
from hookit_actors._operations.paths import access_to
from hookit_actors._operations.shell import literal

_HEADER = re.compile(r"^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): (.+)", re.MULTILINE)
_ADDED_LINE = re.compile(r"^\+(.*)", re.MULTILINE)


def added_text(patch: str) -> str:
    return "\n".join(_ADDED_LINE.findall(patch))


def patch_accesses(patch: str, cwd: str) -> list[Access]:
    accesses: list[Access] = []
    for action, path in _HEADER.findall(patch):
        if action == "Move to" and accesses:
            accesses[-1] = accesses[-1]._replace(kind="deletes", recursive=True)
        accesses.append(access_to("deletes" if action == "Delete File" else "writes", literal(path.strip()), cwd))
    return accesses
