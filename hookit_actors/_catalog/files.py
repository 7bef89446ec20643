"""Where Catalog files are, and reading and writing their text."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from hookit_actors._catalog.replacing import replace_file
from hookit_actors._model.text import printable
from hookit_actors.errors import CatalogError

StrPath = str | os.PathLike[str]
MAX_FILE_BYTES = 16 * 2**20
CASES_FOLDER = "hookit-tests"  # beside a Catalog file


def agent_directory(given: StrPath | None = None, environment: Mapping[str, str] = os.environ) -> Path:
    return expand_home(given or environment.get("PI_CODING_AGENT_DIR") or "~/.pi/agent", environment).absolute()


def expand_home(path: StrPath, environment: Mapping[str, str]) -> Path:
    """With `~` as this environment's home, which need not be the process's."""
    first, _, rest = os.fspath(path).partition("/")
    if first == "~" and environment.get("HOME"):
        path = f"{environment['HOME']}/{rest}"
    return Path(os.path.expanduser(path))


def is_missing(path: StrPath) -> bool:
    """A dangling link, or a file that we may not look at, is not missing: that would switch its guards off."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def read_text(path: StrPath) -> str:
    try:
        with open(path, "rb") as file:
            return decode_text(file.read(MAX_FILE_BYTES + 1), path)
    except OSError as error:
        raise CatalogError(f"{printable(path)}: cannot be read: {error.strerror}") from error


def read_regular_file(path: StrPath) -> str:
    """For a file that we found by ourselves: opening a pipe would hang."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise CatalogError(f"{printable(path)}: is not a regular file")
    return read_text(path)


def write_text(path: StrPath, text: str) -> None:
    try:
        replace_file(Path(path), text)
    except OSError as error:
        cause = "its folder does not exist" if isinstance(error, FileNotFoundError) else error.strerror
        raise CatalogError(f"{printable(path)}: cannot be written: {cause}") from error


def decode_text(data: bytes, path: StrPath) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise CatalogError(f"{printable(path)}: is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CatalogError(
            f"{printable(path)}: line {line}: is not {error.encoding.upper()}; save it as UTF-8"
        ) from error
