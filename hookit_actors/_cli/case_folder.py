"""The files and links that a test case asks for, and the temporary folder that holds them."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import attrs

from hookit_actors import EventError
from hookit_actors._model.jsonvalue import JsonObject
from hookit_actors._model.text import printable, quoted


@attrs.frozen
class Layout:
    """What is in a case's folder. Each key is a path inside it."""

    files: Mapping[str, str]
    """The text of each file. A path that ends in a slash is a folder."""

    links: Mapping[str, str]
    """The target of each symbolic link."""


def read_layout(case: JsonObject) -> Layout | None:
    """None if the case asks for no folder of its own. Raises EventError."""
    if "files" not in case and "links" not in case:
        return None
    layout = Layout(files=_paths(case, "files", "text"), links=_paths(case, "links", "target"))
    links = {Path(link) for link in layout.links}
    for path in (*layout.files, *layout.links):
        if links.intersection(Path(path).parents):
            raise EventError(f"{quoted(path)} lies behind a link, so it could land outside the case's folder")
    return layout


def _paths(case: JsonObject, key: str, meaning: str) -> Mapping[str, str]:
    given = case.get(key, {})
    if not isinstance(given, Mapping) or not all(isinstance(value, str) for value in given.values()):
        raise EventError(f"{key}: must be an object that gives each path its {meaning}, as a string")
    for path in given:
        if any(part in ("", ".", "..") for part in path.removesuffix("/").split("/")):
            raise EventError(f"{key}: {quoted(path)} must be a plain path inside the case's folder")
    return given


def lay_out(layout: Layout, folder: Path) -> None:
    """Make the folder hold just this. Raises EventError if it cannot, as when a path is both file and folder."""
    _empty(folder)
    try:
        for name, text in layout.files.items():
            _add_file(folder / name, text, is_folder=name.endswith("/"))
        for name, target in layout.links.items():
            _add_link(folder / name, target, folder)
    except (OSError, ValueError) as error:
        raise EventError(f"its files and links cannot be made: {printable(error)}") from error


def _empty(folder: Path) -> None:
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def _add_file(path: Path, text: str, *, is_folder: bool) -> None:
    if is_folder:
        path.mkdir(parents=True, exist_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    if text.startswith("#!"):
        path.chmod(0o755)


def _add_link(path: Path, target: str, folder: Path) -> None:
    if not path.parent.resolve().is_relative_to(folder.resolve()):  # a disk that ignores case has more spellings
        raise ValueError(f"{path} lies behind a link")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)
