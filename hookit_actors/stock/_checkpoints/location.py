"""Where the stores are: one folder for each project, beside the Engine's state file."""

import hashlib
import os
import re
from pathlib import Path

from hookit_actors.stock._paths import is_inside

FOLDER_NAME = "hookit-checkpoints"


def store_folder(state_folder: Path, project: str, group: str | None = None) -> Path:
    """Stores with the same parent share the limit on their total size.

    An agent's group is its project. Any other group has a parent to itself, so that no tenant crowds out another.
    """
    parent = Path(os.path.realpath(state_folder / FOLDER_NAME))
    if group is not None and not _names_project(group, project):
        parent = parent / "groups" / folder_name(group)
    return parent / folder_name(project)


def _names_project(group: str, project: str) -> bool:
    """The Hook's project may be a folder inside the agent's, or around it."""
    folder = os.path.realpath(group) if os.path.isabs(group) else None
    return folder is not None and (is_inside(project, folder) or is_inside(folder, project))


def folder_name(text: str) -> str:
    """Recognisable, and safe whatever the text is."""
    readable = re.sub(r"[^A-Za-z0-9_-]+", "-", os.path.basename(text))[:40].strip("-")
    return f"{readable}-{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:16]}"
