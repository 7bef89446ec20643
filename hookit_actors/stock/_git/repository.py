"""A real repository, which is only ever read."""

import os
import re
from typing import NamedTuple

from hookit_actors.stock import _disk
from hookit_actors.stock._git.program import Git, GitError

_POINTER_BYTES = 8192
_PLAIN_REF = re.compile(r"(?!-)[^\s\0~^:]+")
_CONFIG_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
_HARMLESS_SETTINGS = (
    "core.attributesfile",
    "core.autocrlf",
    "core.eol",
    "core.excludesfile",
    "core.filemode",
    "core.ignorecase",
    "core.precomposeunicode",
    "core.sparsecheckout",
    "core.symlinks",
    "extensions.objectformat",
)


class Repository(NamedTuple):
    """A work tree and its git directories. Those two differ in a linked work tree."""

    top: str
    git_dir: str  # has HEAD and the index
    common_dir: str  # has the objects, the branches and the settings

    @classmethod
    def at(cls, top: str) -> "Repository | None":
        """The repository whose work tree begins at this folder."""
        git_dir = os.path.join(top, ".git")
        if pointer := _first_line(git_dir):
            git_dir = os.path.realpath(os.path.join(top, pointer.removeprefix("gitdir: ")))
        if not _disk.exists(f"{git_dir}/HEAD"):
            return None
        common_dir = _first_line(f"{git_dir}/commondir")
        return cls(top, git_dir, os.path.realpath(os.path.join(git_dir, common_dir)) if common_dir else git_dir)

    @classmethod
    def around(cls, folder: str) -> "Repository | None":
        """The nearest repository whose work tree holds this folder."""
        while (repository := cls.at(folder)) is None and folder != "/":
            folder = os.path.dirname(folder)
        return repository

    @property
    def is_linked(self) -> bool:
        return self.git_dir != self.common_dir

    def fingerprint(self) -> list[str]:
        """Changes whenever HEAD, the index or the settings do. It runs no git."""
        head = _first_line(f"{self.git_dir}/HEAD")
        own = ("index", "config.worktree", "reftable/tables.list")
        shared = (head.removeprefix("ref: "), "packed-refs", "reftable/tables.list", "config")
        rules = ("info/exclude", "info/attributes")
        files = [*(f"{self.git_dir}/{name}" for name in own), *(f"{self.common_dir}/{name}" for name in shared + rules)]
        return [self.git_dir, head, *map(_identity, files)]

    def head(self, git: Git) -> str | None:
        """The commit that HEAD is at. None before the first commit."""
        return self._ask(git, "rev-parse", "--revs-only", "HEAD").strip() or None

    def object_of_ref(self, git: Git, ref: str) -> str | None:
        """The id that a branch, a tag or a short id stands for. Following `~` or `:` here could start a fetch."""
        if not _PLAIN_REF.fullmatch(ref):
            return None
        try:
            return self._ask(git, "rev-parse", "--verify", "--quiet", ref).strip() or None
        except GitError:
            return None

    def recurses_into_submodules(self, git: Git) -> bool:
        """Whether its settings make `reset` and `checkout` act in its submodules too."""
        return self._ask(git, "config", "--type=bool", "--default=false", "submodule.recurse").strip() == "true"

    def settings(self, git: Git) -> dict[str, str]:
        """Those of its settings, the user's included, that say how to read files and name no program."""
        settings = {}
        for entry in self._ask(git, "config", "--list", "-z").split("\0"):
            name, has_value, value = entry.partition("\n")
            if name in _HARMLESS_SETTINGS:
                settings[name] = value if has_value else "true"
        return settings

    def _ask(self, git: Git, *arguments: str) -> str:
        env = {name: git.user_env[name] for name in _CONFIG_VARIABLES if name in git.user_env}
        # Git would stop if the work tree that its settings name has been deleted, and these questions need none.
        return os.fsdecode(git.run(arguments, env={**env, "GIT_DIR": self.git_dir, "GIT_WORK_TREE": "/"}))


def _first_line(path: str) -> str:
    """Empty unless it is a regular file that can be read."""
    if not _disk.is_file(path):
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(_POINTER_BYTES)).rstrip("\r\n").partition("\0")[0]
    except (FileNotFoundError, PermissionError):
        return ""


def _identity(path: str) -> str:
    status = _disk.status_at(path)
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}" if status else ""
