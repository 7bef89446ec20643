"""The paths that a command's words name, as they are written. Nothing here looks at the disk."""

import posixpath
import re
from collections.abc import Callable

from hookit_actors._operations.arguments import Arguments, Use
from hookit_actors._operations.globs import escaped, has_wildcard
from hookit_actors._operations.operation import UNKNOWN, Access, AccessKind, Copy
from hookit_actors._operations.programs.description import PATH_ROLES
from hookit_actors._operations.shell import Value, literal

_STREAM = re.compile(r"/dev/(?:null|stdin|stdout|stderr|tty|fd/\d+)|/proc/self/fd/\d+")
_URL = re.compile(r"[a-z][a-z0-9+]{1,15}://")
_HOST = re.compile(r"[^/:]+:")
_UPLOAD = re.compile(r"(?:[\w.\[\]-]*=[@<]|\w*@)([^;]*)")
_RECURSIVE_READS = ("tree", "search")
_SOURCES = ("read", "tree", "move")


def normal(path: str) -> str:
    """The path without `.`, `..` and doubled slashes. A start that is unknown stays."""
    if "./" not in path and "//" not in path and not path.endswith(("/", ".")):
        return path
    start, _, rest = path.partition("/")
    tail = posixpath.normpath("/" + rest.lstrip("/"))
    return start if start and tail == "/" else start + tail


def absolute(path: str, cwd: str) -> str:
    return path if path.startswith(("/", UNKNOWN)) else f"{cwd}/{path}"


def access_to(kind: AccessKind, word: Value, cwd: str, *, recursive: bool = False) -> Access:
    spelling = absolute(word.marked, cwd)
    pattern = word.pattern and absolute(word.pattern, escaped(cwd))
    return Access(kind, normal(spelling), spelling, recursive or kind == "deletes", pattern)


def path_in_url(url: str) -> str | None:
    """Return the path of a `file:` URL, or None for any other text."""
    if not url.lower().startswith("file:/"):
        return None
    from urllib.parse import unquote  # slow to import, and seldom needed

    return unquote(url[len("file:") :].removeprefix("//").removeprefix("localhost"))


def meant_by_file_tool(path: str, home: str) -> str:
    """The path that Pi's tools take this to be: they read `@path`, `file://` and `~`."""
    meant = path.removeprefix("@")
    if meant == "~" or meant.startswith("~/"):
        return (home or UNKNOWN) + meant[1:]
    return path_in_url(meant) or meant


def is_stream(access: Access) -> bool:
    """Whether it only uses `/dev/null`, a standard stream or the terminal."""
    return access.kind != "deletes" and _STREAM.fullmatch(access.path) is not None


def unnamed_inside(folder: Value) -> Value:
    """Some path inside a folder."""
    pattern = folder.pattern and f"{folder.pattern}/{UNKNOWN}"
    return Value(f"{folder.text}/{UNKNOWN}", f"{folder.marked}/{UNKNOWN}", pattern)


def working_folder(arguments: Arguments, cwd: str) -> str:
    """Where the command works, after options such as `git -C`."""
    for use in arguments.uses:
        if use.role == "cd":
            cwd = normal(absolute(use.value.marked, cwd))
    return cwd


def accesses_of(arguments: Arguments, cwd: str, is_known_folder: Callable[[str], bool]) -> list[Access]:
    """Return what a command does to paths."""
    accesses: list[Access] = []
    sources: list[Access] = []
    destination = None
    base = cwd
    for use in arguments.uses:
        if use.role not in PATH_ROLES or use.value.marked in ("", "-"):
            continue
        has_remote_paths = arguments.program.has_hosts or arguments.program.has_containers
        if has_remote_paths and _HOST.match(use.value.marked):
            if use.role in _SOURCES:
                sources.append(access_to("reads", use.value.after(":"), UNKNOWN))
        elif use.role == "base":
            base = normal(absolute(use.value.marked, base))
        elif use.role in ("into", "folder", "mirror"):
            destination = use
        else:
            found = _accesses(use, cwd if use.option else base)
            accesses += found
            if use.role in _SOURCES and not use.option:
                sources += found
    if destination:
        if is_stream(access_to("writes", destination.value, cwd)):  # `mv a /dev/null` keeps nothing.
            accesses = [access._replace(keeps_content=False) for access in accesses]
        accesses += _copies(sources, destination, cwd, is_known_folder)
        if destination.role == "mirror":
            accesses += _mirrored(sources, destination, cwd)
    return [access for access in accesses if not is_stream(access)]


def _accesses(use: Use, cwd: str) -> list[Access]:
    word = use.value
    match use.role:
        case "url":
            return [access_to("reads", literal(path), cwd)] if (path := path_in_url(word.marked)) else []
        case "read" | "patternfile" | "hostfile" | "tree" | "search":
            if path := path_in_url(word.marked):
                word = literal(path)
            elif _URL.match(word.marked):
                return []
            return [access_to("reads", word, cwd, recursive=use.role in _RECURSIVE_READS)]
        case "write":
            return [access_to("writes", word, cwd)]
        case "amend" | "create":
            return [access_to("writes", word, cwd)._replace(keeps_content=True)]
        case "edit":
            return [access_to("reads", word, cwd), access_to("writes", word, cwd)]
        case "inside":
            return [access_to("writes", unnamed_inside(word), cwd)]
        case "delete" | "move":
            return [access_to("deletes", word, cwd)._replace(keeps_content=use.role == "move")]
        case "include":
            return included(word.marked, cwd)
        case "upload":
            upload = _UPLOAD.match(word.marked)
            return [access_to("reads", literal(upload[1]), cwd)] if upload and upload[1] != "-" else []
        case "atfile" if word.marked.startswith("@") and word.marked != "@-":
            return [access_to("reads", word.after("@"), cwd)]
        case "revision" | "object" if ":" in word.marked:
            # The path follows the last colon in `:2:a.txt` and `-L:main:a.c`, but may have a colon of its own.
            paths = dict.fromkeys((word.marked.partition(":")[2], word.marked.rpartition(":")[2]))
            return [access_to("reads", literal(path), cwd) for path in paths]
        case "revision":
            return [access_to("reads", word, cwd)]
    return []


def included(glob: str, folder: str) -> list[Access]:
    """What a search reads when a glob chooses its files."""
    if glob.startswith("!"):
        return []
    return [access_to("reads", Value(glob, glob, glob if has_wildcard(glob) else None), folder)]


def _copies(sources: list[Access], destination: Use, cwd: str, is_known_folder: Callable[[str], bool]) -> list[Access]:
    target = access_to("writes", destination.value, cwd)
    is_folder = (
        destination.role == "folder"
        or len(sources) > 1
        or target.spelling.endswith(("/", "/.", "/.."))
        or is_known_folder(target.path)
    )
    if not sources:
        return [access_to("writes", unnamed_inside(destination.value), cwd) if is_folder else target]
    copies = [target._replace(copy=Copy(source, target.spelling)) for source in sources]
    if is_folder:
        return [placed_in_folder(copy, source.spelling) for copy, source in zip(copies, sources, strict=True)]
    return copies


def _mirrored(sources: list[Access], destination: Use, cwd: str) -> list[Access]:
    """What `rsync --delete` may remove: anything in the copy of each source, which for `a/` is the destination."""
    deleted = []
    for source in sources:
        copy = f"{destination.value.marked}/{posixpath.basename(source.spelling)}"
        deleted.append(access_to("deletes", unnamed_inside(literal(copy)), cwd))
    return deleted


def placed_in_folder(target: Access, source: str) -> Access:
    """The write that copying `source` makes, given that the destination is a folder."""
    assert target.copy is not None
    name = posixpath.basename(source.rstrip("/"))
    spelling = f"{target.copy.destination}/{UNKNOWN if name in ('.', '..') else name}"
    return target._replace(path=normal(spelling), spelling=spelling, pattern=None)
