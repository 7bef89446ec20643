"""Telling an ignored `build` or `target` from a folder of that name that only has some ignored files."""

import posixpath

from hookit_actors.stock._checkpoints.settings import NameList
from hookit_actors.stock._git.shadow import Shadow
from hookit_actors.stock._paths import with_parents


def build_output(ignored: list[str], names: NameList, shadow: Shadow) -> set[str]:
    """Those of the paths that git lists as ignored which can be built again.

    Git lists `build/` under the pattern `build`, but each of its entries under `build/*`.
    """
    found = set()
    by_folder: dict[str, list[str]] = {}
    for listed in ignored:
        path, *folders, _ = with_parents(listed.removesuffix("/"))
        if names.has(posixpath.basename(path), is_folder=listed.endswith("/")):
            found.add(listed)
        elif folders and names.has(posixpath.basename(folders[0]), is_folder=True):
            by_folder.setdefault(folders[0], []).append(listed)
    for folder in shadow.wholly_ignored(list(by_folder)):
        found.update(by_folder[folder])
    return found
