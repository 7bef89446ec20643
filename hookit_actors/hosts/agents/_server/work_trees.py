"""An agent may move to another work tree of its repository in mid-session. Its Hooks follow it there."""

import os
from collections.abc import Mapping
from pathlib import Path

from hookit_actors import Engine
from hookit_actors._catalog.stamps import Stamps
from hookit_actors._catalog.worktrees import in_main_work_tree, work_tree_top
from hookit_actors.hosts._core.guarded import GuardedSession

_IN = " in "  # Between an agent's session and a work tree, in the id of the Engine's session.


class WorkTreeSessions:
    """The Engine's sessions for one session of an agent: one for each work tree. One thread at a time may use it."""

    def __init__(self, engine: Engine, *, directory: str, id: str, environment: Mapping[str, str]) -> None:
        self._engine = engine
        self._directory = directory
        self._id = id
        self._environment = environment
        self._entered: dict[Path, GuardedSession] = {}
        self.first = GuardedSession(engine, cwd=directory, id=id, env=environment)

    def entered(self, cwd: str | None) -> GuardedSession | None:
        """Return the session for the other work tree that holds this folder, if one does."""
        directory = _same_folder_in_other_tree(self._directory, cwd) if cwd and cwd != self._directory else None
        if directory is None:
            return None
        if directory not in self._entered:
            for removed in [each for each in self._entered if not each.is_dir()]:
                self._entered.pop(removed).close()
            id = f"{self._id}{_IN}{directory}"
            self._entered[directory] = GuardedSession(self._engine, cwd=str(directory), id=id, env=self._environment)
        return self._entered[directory]

    def close(self) -> None:
        for each in (self.first, *self._entered.values()):
            each.close()


def is_of_session(engine_session_id: str, id: str) -> bool:
    return engine_session_id == id or engine_session_id.startswith(id + _IN)


def _same_folder_in_other_tree(directory: str, cwd: str) -> Path | None:
    start = Path(os.path.realpath(directory))
    own = work_tree_top(start, Stamps())
    other = work_tree_top(Path(os.path.realpath(cwd)), Stamps())
    if own is None or other is None or own == other or _main_tree(own) != _main_tree(other):
        return None
    same_folder = other / start.relative_to(own)
    return same_folder if same_folder.is_dir() else other


def _main_tree(top: Path) -> Path:
    return in_main_work_tree(top, Stamps()) or top
