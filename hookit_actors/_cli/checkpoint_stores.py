"""Finding a project's checkpoints, for `hookit checkpoints` and `hookit undo`."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

from hookit_actors._catalog.files import agent_directory
from hookit_actors._cli import options
from hookit_actors.hosts.agents._server.control import sandbox_folder
from hookit_actors.stock import _disk
from hookit_actors.stock._checkpoints.comparing import Comparer
from hookit_actors.stock._checkpoints.location import store_folder
from hookit_actors.stock._checkpoints.records import Checkpoint
from hookit_actors.stock._checkpoints.settings import Settings
from hookit_actors.stock._checkpoints.store import CheckpointStore, StoreError, stores_beside
from hookit_actors.stock._deadline import Deadline
from hookit_actors.stock._git.program import Git
from hookit_actors.stock._paths import is_inside, with_parents

Command = TypeVar("Command", bound=Callable[..., Any])


class ProjectCheckpoints(NamedTuple):
    """One store, as it was when it was opened."""

    store: CheckpointStore
    checkpoints: list[Checkpoint]  # the newest first
    comparer: Comparer
    scratch: Path


def store_options(command: Command) -> Command:
    """`--cwd`, `--state` and `--group`."""
    not_empty = options.not_empty
    cwd = click.option(
        "--cwd", "folder", default=".", metavar="DIR", callback=_real_folder, help="The project, even if it is gone."
    )
    state = click.option("--state", metavar="FILE", callback=not_empty, help="An embedded Engine's `state=` file.")
    group = click.option("--group", metavar="NAME", callback=not_empty, help="The session's group in that Engine.")
    return cwd(state(group(command)))


def find_store(folder: str, state: str | None, group: str | None) -> CheckpointStore | None:
    """An agent in a sandbox has a store of its own. If there are two, the one with the newest checkpoint counts."""
    if state:
        return _find_beside(Path(state).expanduser().absolute().parent, folder, group)
    state_folders = filter(None, (agent_directory(), sandbox_folder()))
    stores = [store for each in state_folders if (store := _find_beside(each, folder, group))]
    return max(stores, key=_newest_time) if len(stores) > 1 else next(iter(stores), None)


def _newest_time(store: CheckpointStore) -> float:
    with contextlib.closing(store), contextlib.suppress(StoreError), store.reading():
        return max((each.time for each in store.checkpoints()), default=0.0)
    return 0.0


def _find_beside(state_folder: Path, folder: str, group: str | None) -> CheckpointStore | None:
    """That of the nearest project which holds the folder, or else of one that has it as a root."""
    home = os.path.realpath(Path.home())
    for project in with_parents(folder):
        if project != folder and is_inside(home, project):
            break
        store = CheckpointStore(store_folder(state_folder, project, group))
        if store.exists():
            return store
        if _disk.exists(f"{project}/.git"):
            break
    for other in stores_beside(store_folder(state_folder, folder, group)):
        with contextlib.closing(CheckpointStore(other)) as store, contextlib.suppress(StoreError), store.reading():
            if any(is_inside(folder, root) for each in store.checkpoints() for root in each.roots[1:]):
                return store
    return None


def nothing_here(folder: str) -> str:
    return (
        f"{folder} has no checkpoints. The starter Hook save-checkpoints takes them before an agent's calls; "
        "`hookit list` says whether it is on. For an embedded Engine, give its --state and the session's --group."
    )


@contextlib.contextmanager
def opened(store: CheckpointStore) -> Iterator[ProjectCheckpoints]:
    with contextlib.closing(store), tempfile.TemporaryDirectory(prefix="hookit-") as scratch:
        with store.reading():
            checkpoints = store.checkpoints()
            versions = store.versions()
            settings = Settings.of(store.options())
        comparer = Comparer(versions, settings, Git(os.environ, Deadline()), Path(scratch))
        yield ProjectCheckpoints(store, checkpoints, comparer, Path(scratch))


def _real_folder(context: click.Context, option: click.Parameter, given: str) -> str:
    options.not_empty(context, option, given)
    given = os.path.expanduser(given)
    try:
        return os.path.realpath(given)
    except FileNotFoundError:  # The shell is still in the folder that was deleted.
        return os.path.realpath(os.path.join(os.environ.get("PWD", "/"), given))
