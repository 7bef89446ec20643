"""All that is asked of the disk: where symlinks lead, what wildcards name, and what is a folder."""

import dataclasses
import errno
import os
import posixpath
import re
import stat
from collections.abc import Callable
from typing import TypeVar

from hookit_actors._operations.bash.limits import ScriptTooComplex
from hookit_actors._operations.globs import TextGlobs, has_wildcard
from hookit_actors._operations.operation import UNKNOWN, Access, Operation
from hookit_actors._operations.paths import is_stream, normal, placed_in_folder

T = TypeVar("T")

# These say that the call would find nothing there either. Any other error says nothing of the path.
_NOTHING_THERE = (errno.ENOENT, errno.ENOTDIR, errno.EACCES, errno.EPERM, errno.ELOOP, errno.ENAMETOOLONG, errno.EILSEQ)
_MAX_PATH = 4096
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

    def is_folder(self, path: str) -> bool:
        status = _ask(os.stat, path) if path.startswith("/") else None
        return status is not None and stat.S_ISDIR(status.st_mode)

    def named_by(self, pattern: str) -> list[str]:
        """The paths that an absolute glob names now."""
        if len(pattern) > _MAX_PATH or not pattern.startswith("/"):
            return []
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
            return []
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
        if access.kind == "deletes" and "/" in path:
            folder, name = posixpath.split(path)
            resolved = normal(f"{disk.resolve(folder)}/{name}")  # deleting a link leaves its target
        else:
            resolved = disk.resolve(path)
        if resolved != access.path and not is_stream(target := access._replace(path=resolved)):
            targets.append(target)
    return targets
