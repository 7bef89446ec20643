"""Git work trees, found from git's own files. Git is never run: a repository's settings can make it run programs."""

import os
from pathlib import Path

from hookit_actors._catalog.stamps import Stamps

_MAX_POINTER_BYTES = 8192


def work_tree_top(folder: Path, stamps: Stamps) -> Path | None:
    """The top of the nearest git work tree that holds this folder."""
    for candidate in (folder, *folder.parents):
        stamps.add(candidate / ".git")
        if os.path.exists(candidate / ".git"):
            return candidate
    return None


def in_main_work_tree(folder: Path, stamps: Stamps) -> Path | None:
    """For a folder in a linked worktree, the same folder in the main work tree. `folder` has no symlinks."""
    for candidate in (folder, *folder.parents):
        if main := _main_work_tree(candidate, stamps):
            return main / folder.relative_to(candidate)
    return None


class OtherWorkTrees:
    """The work trees of a project's repository, but for the project's own. They are read again only after a change."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._known: tuple[Stamps, tuple[str, ...]] | None = None  # one value, since any thread may replace it

    def current(self) -> tuple[str, ...]:
        if self._known is None or not self._known[0].are_current():
            stamps = Stamps()
            self._known = stamps, tuple(map(str, self._read(stamps)))
        return self._known[1]

    def _read(self, stamps: Stamps) -> list[Path]:
        project = Path(os.path.realpath(self._project))
        # Only the project's own folder is watched for a new repository, to spare each Event a walk up to `/`.
        own = work_tree_top(project, Stamps()) or project
        main = _main_work_tree(own, Stamps()) or own
        records = main / ".git" / "worktrees"
        stamps.add(records, with_listing=True)
        pointers = [_read_pointer(file, "", stamps) for file in sorted(records.glob("*/gitdir"))]
        claimed = [Path(os.path.realpath(pointer.parent)) for pointer in pointers if pointer]
        linked = [top for top in claimed if _main_work_tree(top, stamps) == main]
        return [top / project.relative_to(own) for top in (main, *linked) if top != own]


def _main_work_tree(top: Path, stamps: Stamps) -> Path | None:
    pointer = _read_pointer(top / ".git", "gitdir: ", stamps)
    if pointer is None:
        return None
    record = Path(os.path.realpath(pointer))  # MAIN/.git/worktrees/NAME
    if record.parts[-3:-1] != (".git", "worktrees"):
        return None
    # Anyone can ship a `.git` file that points at an approved repository, so that repository must point back.
    pointer_back = _read_pointer(record / "gitdir", "", stamps)
    if pointer_back is None or Path(os.path.realpath(pointer_back.parent)) != top:
        return None
    return record.parents[2]


def _read_pointer(file: Path, prefix: str, stamps: Stamps) -> Path | None:
    """The path that one of git's one-line files names."""
    stamps.add(file)
    if not os.path.isfile(file):
        return None
    try:
        with open(file, "rb") as stream:
            line = os.fsdecode(stream.read(_MAX_POINTER_BYTES)).rstrip("\r\n")
    except OSError:
        return None
    if not line.startswith(prefix) or "\0" in line:
        return None
    return file.parent / line.removeprefix(prefix)
