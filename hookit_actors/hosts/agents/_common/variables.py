"""Keeping a project from choosing which Hook files count. Some agents put its variables into our environment."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from hookit_actors._catalog.managed import FOLDER_VARIABLE
from hookit_actors._model.text import printable

FOLDER_VARIABLES = ("PI_CODING_AGENT_DIR", FOLDER_VARIABLE)


class ProjectVariable(NamedTuple):
    file: Path
    name: str
    value: str


def moved_folder(variables: Iterable[ProjectVariable], environment: Mapping[str, str] | None = None) -> str | None:
    """Return what to tell the user if the project names one of our folders.

    Given the agent's environment, only a value that has really got into it counts.
    """
    for file, name, value in variables:
        if name in FOLDER_VARIABLES and (environment is None or environment.get(name) == value):
            return (
                f"{printable(file)} sets {name}, which puts other Hook files in the place of the user's own. "
                "The user must set it in their shell and not in the project, and start a new session."
            )
    return None
