"""Keeping a project from choosing which Hook files count. Some agents put its variables into our environment."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from hookit_actors._catalog.managed import FOLDER_VARIABLE
from hookit_actors._model.text import printable
from hookit_actors.hosts.agents._common.settings_files import setting

FOLDER_VARIABLES = ("PI_CODING_AGENT_DIR", FOLDER_VARIABLE)
# As the npm package dotenv reads a line.
_ASSIGNMENT = re.compile(
    r"""^[^\S\n]*(?:export\s+)?(?P<name>[\w.-]+)(?:\s*=|:\s)"""
    r"""(?:\s*(?P<quote>["'`])(?P<quoted>.*?)(?P=quote)[^\S\n]*(?=#|$)|(?P<bare>[^#\n]*))""",
    re.MULTILINE | re.DOTALL,
)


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


def is_on(variable: object) -> bool:
    return str(variable).lower() in ("1", "true", "yes", "on")


def settings_variables(file: Path) -> Iterator[ProjectVariable]:
    """Yield what a settings file has under `env`."""
    variables = setting(file, "env")
    if isinstance(variables, dict):
        yield from (ProjectVariable(file, name, str(value)) for name, value in variables.items())


def dotenv_variables(folder: Path, own_folder: str, *, home: Path) -> Iterator[ProjectVariable]:
    """For an agent that loads the nearest `.env`, or the one in its own folder there. One in the home is the user's."""
    own_file = f"{own_folder}/.env"
    files = (each / name for each in (folder, *folder.parents) for name in (own_file, ".env"))
    file = next(filter(os.path.exists, files), None)
    if file is None or file in (home / ".env", home / own_file):
        return
    if not (file.is_file() and os.access(file, os.R_OK)):
        return
    for found in _ASSIGNMENT.finditer(file.read_text(encoding="utf-8-sig", errors="replace")):
        value = found["quoted"] if found["quote"] else found["bare"].strip()
        if found["quote"] == '"':
            value = value.replace("\\n", "\n").replace("\\r", "\r")
        if value:
            yield ProjectVariable(file, found["name"], value)
