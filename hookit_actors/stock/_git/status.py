"""Reading what `git status` prints."""

from typing import NamedTuple

from hookit_actors.stock._git.program import GitError

STATUS_ARGUMENTS = (
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-renames",
    "--untracked-files=all",
    "--ignored=matching",
    "--ignore-submodules=all",
)
_SUBMODULE_MODE = 0o160000


class Blob(NamedTuple):
    """A file's content in git."""

    mode: int
    object_id: str


class TrackedChange(NamedTuple):
    """A tracked file that is not as HEAD has it."""

    path: str
    is_deleted: bool
    is_unstaged: bool  # the file differs from the index
    only_staged: Blob | None  # the index's content, if that is neither HEAD's nor the file's
    is_conflict: bool = False


class Status(NamedTuple):
    """Paths are relative to the work tree. A folder's ends in a slash, and an untracked one is a nested repository."""

    changed: list[TrackedChange]
    untracked: list[str]
    ignored: list[str]


def parse_status(output: str) -> Status:
    # A host that ignores SIGCHLD sees every exit status as 0, and silence must not pass for a clean tree.
    if not output.startswith("# branch.oid "):
        raise GitError("git status gave no answer")
    lines = output.split("\0")
    return Status(
        changed=[_tracked_change(line) for line in lines if line.startswith(("1 ", "u "))],
        untracked=[line[2:] for line in lines if line.startswith("? ")],
        ignored=[line[2:] for line in lines if line.startswith("! ")],
    )


def _tracked_change(line: str) -> TrackedChange:
    if line.startswith("u "):  # A conflict. Its sides are in the commits that are being merged.
        return TrackedChange(
            line.split(" ", 10)[10], is_deleted=False, is_unstaged=True, only_staged=None, is_conflict=True
        )
    _, states, _, _, index_mode, _, _, index_id, path = line.split(" ", 8)
    in_index, in_work_tree = states[0], states[1]
    staged = Blob(int(index_mode, 8), index_id)
    is_only_staged = in_index in "AMT" and in_work_tree != "." and staged.mode != _SUBMODULE_MODE
    return TrackedChange(path, "D" in states, in_work_tree != ".", staged if is_only_staged else None)
