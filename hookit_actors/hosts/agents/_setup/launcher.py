"""An agent's launcher: the one file that says where this machine has hookit-actors.

Users share their agents' settings between machines, so those name only the launcher, whose path is the same everywhere.

| On this machine                    | The agent                                                    |
|------------------------------------|--------------------------------------------------------------|
| There is no launcher               | works, and is told that it is not guarded                    |
| The launcher names an install      | is guarded                                                   |
| That install is gone               | fails closed, with a line that makes `LAUNCHER.uninstalled`  |
| It is gone, and that file is there | works unguarded, until the install is back                   |
"""

import json
from pathlib import Path

from hookit_actors.hosts.agents._setup.changes import FileChange, own_file, read_file

_FOLDER = "~/.local/state/hookit-actors"  # Not by XDG_STATE_HOME, which a project can set for some agents.
_MARK = "# Written by `hookit setup`. It says where this machine has hookit-actors."
_USED_BY = "# Used by "


def shell_path(agent: str) -> str:
    """Return the launcher's path as a word that is the same on every machine."""
    return f"{_FOLDER}/{agent}"


def path(agent: str) -> Path:
    return Path(shell_path(agent)).expanduser()


def change(agent: str, body: str, *, settings_file: Path, remove: bool) -> FileChange:
    """An agent may have several folders of settings, so the launcher lists them, and goes only with the last."""
    lines = (read_file(path(agent)) or "").splitlines(keepends=True)
    ours = f"{_USED_BY}{json.dumps(str(settings_file))}\n"
    users = {line for line in lines if line.startswith(_USED_BY)}
    text: str | None
    if not remove:
        text = "".join([f"{_MARK}\n", *sorted(users | {ours}), body])
    else:
        text = "".join(line for line in lines if line != ours) if users - {ours} else None
    return own_file(path(agent), text, mark=_MARK)
