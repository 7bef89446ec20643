"""The stored data that `hookit setup --remove` leaves, since it is the user's."""

from pathlib import Path

from hookit_actors._catalog.files import agent_directory
from hookit_actors.hosts.agents._server import control

# By how a name in the agent directory begins.
_CONTENTS = {
    "hookit.json": "your global Hooks",
    "hookit-approvals": "your approvals of project files",
    "hookit-checkpoints": "checkpoints, with copies of your files, secret ones included",
    "hookit-history": "the history",
    "hookit-launchers": "the files of `hookit pi path`",
    "hookit-server": "the servers' logs",
    "hookit-state": "budgets and sessions' state",
}
_OTHER = "data of hookit's"
_JOURNALS = ("-wal", "-shm")


def stored_data() -> dict[Path, str]:
    """Return each file or folder, with what it holds."""
    paths = {*agent_directory().glob("hookit*"), *control.folders()}
    return {path: _contents(path) for path in sorted(paths) if not path.name.endswith(_JOURNALS)}


def _contents(path: Path) -> str:
    if path == control.sandbox_folder():
        return "the logs, budgets and checkpoints of agents in a sandbox"
    return next((what for start, what in _CONTENTS.items() if path.name.startswith(start)), _OTHER)
