"""All that is asked of the disk: symlinks, wildcards, folders, and whether a volume ignores case."""

import dataclasses
import errno
import os
import posixpath
import re
import stat
from collections.abc import Callable
from typing import TypeVar

from hookit_actors._operations.bash.limits import ScriptTooComplex
from hookit_actors._operations.case import system_ignores_case
from hookit_actors._operations.globs import TextGlobs, has_wildcard
from hookit_actors._operations.operation import UNKNOWN, Access, Operation
from hookit_actors._operations.paths import is_stream, normal, placed_in_folder

T = TypeVar("T")

# These say that the call would find nothing there either. Any other error says nothing of the path.
_NOTHING_THERE = (errno.ENOENT, errno.ENOTDIR, errno.EACCES, errno.EPERM, errno.ELOOP, errno.ENAMETOOLONG, errno.EILSEQ)
# No program can open a longer path: the kernel takes 4,096 bytes, from a folder that may be as long.
_MAX_PATH = 8192
_MAX_NAME_GLOB = 1024
_MAX_LISTED = 500_000
_MAX_NAMED = 50_000
_MAX_CACHED_DEPTH = 32

# Bash has forms that `fnmatch` lacks. Each is read as one that matches at least as much.
_EXTENDED_GLOB = re.compile(r"[?*+@!]\(.*\)")
_CHARACTER_CLASS = re.compile(r"\[[^\[\]]*\[:\w+:\][^\]]*\]")


class Disk:
    """The disk as one Event sees it. It remembers its answers, so make one for each Event. Any call may hang."""

    def __init__(self) -> None:
        self._resolved = {"": "/", "/": "/"}
        self._ignores_case: dict[str, bool] = {}
        self._listed = 0
        self._named = 0

    def resolve(self, path: str) -> str:
        """An absolute path with its symlinks resolved."""
        if known := self._resolved.get(path):
            return known
        if len(path) > _MAX_PATH or not path.startswith("/"):
            return normal(path)
        parent, _, name = path.rpartition("/")
        is_deep = path.count("/") > _MAX_CACHED_DEPTH
        resolved = path if is_deep else _joined(self.resolve(parent), name)
        if is_deep or _is_link(resolved):
            resolved = _ask(_real_path, resolved) or _ask(os.path.realpath, resolved) or resolved
            if _is_link(resolved):
                resolved = f"/{UNKNOWN}"  # a loop of links could be mended to lead anywhere
        self._resolved[path] = resolved
        return resolved

    def resolve_folders(self, path: str) -> str:
        """An absolute path with the symlinks above its last name resolved."""
        folder, name = posixpath.split(path)
        return normal(f"{self.resolve(folder)}/{name}")

    def exists(self, path: str) -> bool:
        return path.startswith("/") and _ask(os.lstat, path) is not None

    def is_folder(self, path: str) -> bool:
        status = _ask(os.stat, path) if path.startswith("/") else None
        return status is not None and stat.S_ISDIR(status.st_mode)

    def ignores_case(self, path: str) -> bool:
        """Whether the volume that an absolute path lies on, or would lie on, ignores case."""
        folder = path[:_MAX_PATH].partition(UNKNOWN)[0]
        while folder := folder.rpartition("/")[0]:
            if folder in self._ignores_case:
                return self._ignores_case[folder]
            names = set(self._names(folder))
            # Such a volume finds a name under a spelling that its folder does not list.
            if respelled := next((name.swapcase() for name in names if _can_be_respelled(name, names)), None):
                self._ignores_case[folder] = _ask(os.lstat, f"{folder}/{respelled}") is not None
                return self._ignores_case[folder]
        return system_ignores_case()

    def named_by(self, pattern: str) -> list[str]:
        """The paths that an absolute glob names now."""
        if not pattern.startswith("/"):
            return []
        if len(pattern) > _MAX_PATH:
            raise ScriptTooComplex(f"a path with a wildcard has more than {_MAX_PATH:,} characters")
        paths = [""]
        for glob in pattern.split("/")[1:]:
            if has_wildcard(glob) or _EXTENDED_GLOB.search(glob):
                paths = self._matching(paths, glob)
            else:
                paths = [f"{path}/{glob}" for path in paths]
            self._named += len(paths)
            if self._named > _MAX_NAMED:
                raise ScriptTooComplex(f"its wildcards name more than {_MAX_NAMED:,} paths")
        return [path for path in paths if UNKNOWN in path or _ask(os.lstat, path) is not None]

    def _matching(self, folders: list[str], glob: str) -> list[str]:
        if len(glob) > _MAX_NAME_GLOB:
            raise ScriptTooComplex(f"a name with a wildcard has more than {_MAX_NAME_GLOB:,} characters")
        shows_hidden = glob.startswith(".") or "(." in glob or "|." in glob
        simpler = _CHARACTER_CLASS.sub("?", _EXTENDED_GLOB.sub("*", glob)).replace("[^", "[!")
        globs = TextGlobs([simpler])
        paths = []
        for folder in folders:
            names = [name for name in self._names(folder) if shows_hidden or not name.startswith(".")]
            paths += [f"{folder}/{name}" for name in sorted(filter(globs.matches, names))]
        return paths

    def _names(self, folder: str) -> list[str]:
        names = _ask(os.listdir, folder or "/") or []
        self._listed += len(names)
        if self._listed > _MAX_LISTED:
            raise ScriptTooComplex(f"its wildcards look through more than {_MAX_LISTED:,} names")
        return names


def _ask(call: Callable[[str], T], path: str) -> T | None:
    """None if nothing is there. A disk that cannot tell must not read as that, so the Hook then fails."""
    try:
        return call(path)
    except ValueError:  # no file has such a name
        return None
    except OSError as error:
        if error.errno in _NOTHING_THERE:
            return None
        raise ScriptTooComplex(f"one of its paths cannot be looked up ({error.strerror})") from error


def _can_be_respelled(name: str, listed: set[str]) -> bool:
    return name.isascii() and name.swapcase() not in listed


def _is_link(path: str) -> bool:
    status = _ask(os.lstat, path)
    return status is not None and stat.S_ISLNK(status.st_mode)


def _real_path(path: str) -> str:
    """Unless it is strict, `realpath` hides every error."""
    return os.path.realpath(path, strict=True)


def _joined(folder: str, name: str) -> str:
    path = f"{folder}/{name}"
    return normal(path) if folder == "/" or name in ("", ".", "..") else path


def with_disk(operations: tuple[Operation, ...], disk: Disk) -> tuple[Operation, ...]:
    """The Operations with the paths that the disk adds to those that are written."""
    return tuple([_operation_with_disk(each, disk) if each._details.accesses else each for each in operations])


def _operation_with_disk(operation: Operation, disk: Disk) -> Operation:
    written = operation._details.accesses
    accesses = []
    for access in written:
        for named in _named(access, disk):
            accesses.append(named)
            accesses += _through_links(named, disk)
    if tuple(accesses) == written:
        return operation
    return dataclasses.replace(operation, _details=operation._details._replace(accesses=tuple(accesses)))


def _named(access: Access, disk: Disk) -> list[Access]:
    if copy := access.copy:
        is_in_folder = access.spelling != copy.destination or disk.is_folder(copy.destination)
        if is_in_folder:
            sources = _named(copy.source, disk)
            return [
                placed_in_folder(access, source.spelling)._replace(is_argument=source.is_argument) for source in sources
            ]
    paths = disk.named_by(access.pattern) if access.pattern else []
    if not paths:
        return [access]
    named = [access._replace(path=normal(path), spelling=path, pattern=None) for path in paths]
    return [access._replace(is_argument=False), *named]


def _through_links(access: Access, disk: Disk) -> list[Access]:
    # A shell leaves `link/..` to the kernel, while a file tool may drop it first, so both count.
    targets = []
    for path in dict.fromkeys((access.spelling, access.path)):
        leaves_target = access.kind == "deletes" and "/" in path  # deleting a link does not touch its target
        resolved = disk.resolve_folders(path) if leaves_target else disk.resolve(path)
        if resolved != access.path and not is_stream(target := access._replace(path=resolved)):
            targets.append(target)
    return targets
