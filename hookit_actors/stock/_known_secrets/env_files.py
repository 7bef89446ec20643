"""Finding and reading the `.env` files of a folder."""

import errno
import fnmatch
import functools
import io
import os
import re
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dotenv.parser import parse_stream

from hookit_actors import Catalog
from hookit_actors.stock._checkpoints.settings import Settings

_DEPTH = 3
_LARGEST_FILE = 2**20
_SMALL_TREE = 500  # folders, which take about a millisecond to look at
_REST_PER_SECOND_OF_WORK = 20
_COMMENT_MARK = re.compile(r"^[ \t]*#+", re.MULTILINE)
# A file system's clock moves in steps, so a second change soon after the first may leave the same time.
_SETTLED_NS = 2 * 10**9


class EnvFile(NamedTuple):
    path: str
    is_template: bool
    text: str
    variables: tuple[tuple[str, str], ...]


class _FolderEntries(NamedTuple):
    """What matters of one folder's entries."""

    files: list[str]
    folders: list[str]


class EnvFileFinder:
    """Finds the `.env` files and their templates down to three folders below one. Threads may share it.

    It is asked at every tool result, so it reads a folder or a file again only if that has changed.
    """

    def __init__(self, top: str) -> None:
        self._top = top
        self._paths: list[str] = []
        self._rests_until = 0.0
        self._listings: dict[str, tuple[object, _FolderEntries]] = {}
        self._files: dict[str, tuple[object, EnvFile]] = {}

    def files(self) -> list[EnvFile]:
        if time.monotonic() >= self._rests_until:
            self._search()
        return [file for path in self._paths if (file := self._read(path))]

    def _search(self) -> None:
        started_at = time.monotonic()
        listings = {}
        folders = [self._top]
        for _ in range(_DEPTH + 1):
            level = {folder: self._list(folder) for folder in folders}
            listings.update(level)
            folders = [folder for _, listing in level.values() for folder in listing.folders]
        self._listings = listings
        self._paths = [path for _, listing in listings.values() for path in listing.files]
        if len(listings) > _SMALL_TREE:  # A large tree is searched less often. The files that are known are still read.
            now = time.monotonic()
            self._rests_until = now + (now - started_at) * _REST_PER_SECOND_OF_WORK

    def _list(self, folder: str) -> tuple[object, _FolderEntries]:
        stamp = _stamp(folder)
        known = self._listings.get(folder)
        return known if known and known[0] == stamp else (stamp, _listing_of(folder))

    def _read(self, path: str) -> EnvFile | None:
        stamp = _stamp(path)
        known = self._files.get(path)
        if known and known[0] == stamp:
            return known[1]
        text = text_of(path, _LARGEST_FILE)
        if text is None:
            return None
        is_template = _names().template.match(os.path.basename(path)) is not None
        file = EnvFile(path, is_template, text, () if is_template else _variables_in(text))
        self._files[path] = (stamp, file)
        return file


def text_of(path: str, most_characters: int) -> str | None:
    """None unless it is a regular file that can be read. Opening a named pipe would wait for its writer."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(most_characters)
    except OSError as error:
        _raise_if_ours(error)
        return None


def _raise_if_ours(error: OSError) -> None:
    """What is closed to us is closed to the agent's tools too, unless it is this process that lacks something."""
    if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM):
        raise error


def _variables_in(text: str) -> tuple[tuple[str, str], ...]:
    """A line that was commented out counts too, since it often holds the key for production."""
    bindings = [each for version in (text, _COMMENT_MARK.sub("", text)) for each in parse_stream(io.StringIO(version))]
    return tuple({(binding.key, binding.value) for binding in bindings if binding.key and binding.value})


def _listing_of(folder: str) -> _FolderEntries:
    listing = _FolderEntries([], [])
    skipped = Settings.of({}).skip
    is_env_file = _names().env_file.match
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                if is_folder and entry.name != ".git" and not skipped.has(entry.name, is_folder=True):
                    listing.folders.append(entry.path)
                elif not is_folder and is_env_file(entry.name):
                    listing.files.append(entry.path)
    except OSError as error:
        _raise_if_ours(error)
    return listing


def _stamp(path: str) -> object:
    """Two stamps of a path are equal only if it has not changed between them."""
    try:
        status = os.stat(path)
    except OSError:
        return object()
    if time.time_ns() - status.st_ctime_ns < _SETTLED_NS:
        return object()
    return status.st_ino, status.st_ctime_ns, status.st_size


class _Names(NamedTuple):
    env_file: re.Pattern[str]  # a template too
    template: re.Pattern[str]


@functools.cache
def _names() -> _Names:
    """The names are those of the starter Hook that keeps such files from being read, where `!` marks the templates."""
    (hook,) = Catalog.from_dict({"use": ["hookit/starter/no-env-files"]}).enabled_hooks()
    assert isinstance(hook.match, Mapping)
    globs = hook.match["reads"]
    return _Names(
        env_file=_pattern_of(glob for glob in globs if not glob.startswith("!")),
        template=_pattern_of(glob[1:] for glob in globs if glob.startswith("!")),
    )


def _pattern_of(globs: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, globs)))
