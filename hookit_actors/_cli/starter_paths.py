"""Which files the starter Hooks take for Hook files and for secrets, whether or not those Hooks are enabled."""

import os
import tempfile

from hookit_actors._catalog import starters
from hookit_actors._model.entries import STARTER
from hookit_actors._operations.operation import Access, Surroundings
from hookit_actors._operations.path_list import PathList, PathSelector


class StarterPaths:
    """Judges absolute paths by their names, for one project."""

    def __init__(self, project: str) -> None:
        surroundings = Surroundings(
            project, home=os.path.expanduser("~"), tmpdir=tempfile.gettempdir(), project=project
        )
        self._selector = PathSelector(surroundings, None)
        self._hook_files = _path_list("protect-hook-files", "writes")
        self._secret_files = [_path_list("no-env-files", "reads"), _path_list("no-key-files", "touches")]

    def is_hook_file(self, path: str) -> bool:
        return self._selects(self._hook_files, path)

    def is_secret_file(self, path: str) -> bool:
        return any(self._selects(each, path) for each in self._secret_files)

    def _selects(self, paths: PathList, path: str) -> bool:
        return self._selector.selects(paths, Access("writes", path, path))


def _path_list(hook_name: str, key: str) -> PathList:
    """That of the Hook's first clause."""
    match = starters.written_entries()[f"{STARTER}/{hook_name}"]["match"]
    clause = match[0] if isinstance(match, tuple) else match
    return PathList(clause[key])
