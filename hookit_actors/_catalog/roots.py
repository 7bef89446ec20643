"""`roots`: more folders that count as inside the project."""

import os
from collections.abc import Mapping
from pathlib import Path

import attrs

from hookit_actors._catalog.files import agent_directory, expand_home

MAX_ROOTS = 100  # each one multiplies the work of every path list


@attrs.frozen(kw_only=True)
class Site:
    """Where a Catalog will be used, as far as its loader knows."""

    project: str | None = None
    """The session's project."""

    agent_dir: Path | None = None
    """None stands for the one that `environment` names."""

    environment: Mapping[str, str] = os.environ

    def holds_agent_dir(self, root: str, project: str | None) -> bool:
        folder = self._resolved(root, project)
        agent_dir = os.path.realpath(agent_directory(self.agent_dir, self.environment))
        return folder is not None and Path(agent_dir).is_relative_to(folder)

    def holds_project(self, root: str, project: str | None) -> bool:
        if set(os.path.normpath(root).split("/")) <= {".", "..", ""}:
            return True
        folder = self._resolved(root, project)
        return project is not None and folder is not None and Path(os.path.realpath(project)).is_relative_to(folder)

    def _resolved(self, root: str, project: str | None) -> str | None:
        """The folder behind any links. None if it starts at a project that is not known."""
        path = expand_home(root, self.environment)
        if not path.is_absolute() and project is None:
            return None
        return os.path.realpath(os.path.normpath(os.path.join(project or "/", path)))


def spelling_problem(root: str) -> str | None:
    if not root.strip() or not root.isprintable():
        return "is not the path of a folder"
    if root.startswith("!") or "*" in root:
        return "is a pattern, but a root is one folder, with all that is in it"
    if root.startswith(("~", "$")) and root.partition("/")[0] != "~":
        return 'cannot start there: a root starts at "/", "~" or the project'
    return None


def anchored(root: str, folder: str | None) -> str:
    """A project file's root starts at that file's folder, whichever Hook it is applied to."""
    if folder is None or root.startswith("~"):
        return root
    return os.path.normpath(os.path.join(folder, root))
