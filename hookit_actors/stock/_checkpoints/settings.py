"""The `with` of a `checkpoint` Hook, and its defaults."""

import fnmatch
import functools
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from hookit_actors.stock._checkpoints.location import FOLDER_NAME
from hookit_actors.stock._options import Rule

MIB = 2**20
UNDO_TEMPORARY_PREFIX = ".hookit-undo-"

# What can be built again. Each is a glob for a name, and one that ends in a slash is for folders only.
_SKIP = (
    *("node_modules/", "bower_components/", ".pnpm-store/", ".npm/", ".next/", ".nuxt/", ".svelte-kit/", ".turbo/"),
    *(".parcel-cache/", ".angular/", ".eslintcache", "*.tsbuildinfo"),
    *(".venv/", "venv/", "__pycache__/", "*.pyc", ".tox/", ".nox/", ".eggs/", "*.egg-info/"),
    *(".mypy_cache/", ".pytest_cache/", ".ruff_cache/", ".import_linter_cache/", ".hypothesis/"),
    *(".gradle/", ".dart_tool/", ".stack-work/", ".zig-cache/", ".terraform/", ".direnv/", "DerivedData/"),
    *(".cache/", ".ccache/", ".sass-cache/", ".DS_Store"),
)
_SKIP_IF_IGNORED = ("build/", "_build/", "dist/", "target/", "Pods/", "coverage/", "htmlcov/", "*.o", "*.class")

_OUR_OWN = (f"{FOLDER_NAME}/", f"{UNDO_TEMPORARY_PREFIX}*")

_NUMBERS = {
    "maxFileMiB": 100,
    "maxCheckpointMiB": 500,
    "maxFolderFiles": 1000,
    "maxFolderMiB": 50,
    "keepDays": 7,
    "maxProjectMiB": 2048,
    "maxTotalMiB": 5120,
}
_NAME_GLOB = re.compile(r"!?[^/\n\0]+/?")
_NAMES: Rule = (
    lambda value: (
        isinstance(value, list | tuple) and all(isinstance(each, str) and _NAME_GLOB.fullmatch(each) for each in value)
    ),
    'a list of names, such as ["vendor/", "*.tmp", "!.cache/"]',
)
_NUMBER: Rule = (lambda value: type(value) in (int, float) and value > 0, "a number above 0")


class NameList:
    """Globs for the names of files and folders."""

    def __init__(self, globs: Iterable[str]) -> None:
        self.globs = tuple(globs)
        self._for_files = _pattern_of(each for each in self.globs if not each.endswith("/"))
        self._for_folders = _pattern_of(each.removesuffix("/") for each in self.globs)

    def has(self, name: str, *, is_folder: bool) -> bool:
        return (self._for_folders if is_folder else self._for_files).match(name) is not None


class Settings(NamedTuple):
    """What a checkpoint leaves out, and how long it is kept."""

    options: Mapping[str, Any]  # as the Hook gave them
    skip: NameList
    skip_if_ignored: NameList
    max_file_bytes: float
    max_checkpoint_bytes: float  # of new content
    max_folder_files: float
    max_folder_bytes: float
    keep_seconds: float
    max_project_bytes: float
    max_total_bytes: float

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Settings":
        numbers = {**_NUMBERS, **options}
        removed = tuple(
            each[1:] for key in ("skip", "skipIfIgnored") for each in options.get(key, ()) if each[0] == "!"
        )
        return cls(
            options=options,
            skip=_name_list((*_SKIP, *_OUR_OWN, *options.get("skip", ())), removed),
            skip_if_ignored=_name_list((*_SKIP_IF_IGNORED, *options.get("skipIfIgnored", ())), removed),
            max_file_bytes=numbers["maxFileMiB"] * MIB,
            max_checkpoint_bytes=numbers["maxCheckpointMiB"] * MIB,
            max_folder_files=numbers["maxFolderFiles"],
            max_folder_bytes=numbers["maxFolderMiB"] * MIB,
            keep_seconds=numbers["keepDays"] * 24 * 3600,
            max_project_bytes=numbers["maxProjectMiB"] * MIB,
            max_total_bytes=numbers["maxTotalMiB"] * MIB,
        )


RULES = {"skip": _NAMES, "skipIfIgnored": _NAMES, **dict.fromkeys(_NUMBERS, _NUMBER)}


@functools.lru_cache(maxsize=32)
def _name_list(globs: tuple[str, ...], removed: tuple[str, ...]) -> NameList:
    unwanted = {each.removesuffix("/") for each in removed}
    return NameList(each for each in globs if each[0] != "!" and each.removesuffix("/") not in unwanted)


def _pattern_of(globs: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)")
