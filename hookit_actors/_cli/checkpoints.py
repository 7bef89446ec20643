"""`hookit checkpoints`."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import click

from hookit_actors._cli import options
from hookit_actors._cli.checkpoint_stores import ProjectCheckpoints, find_store, nothing_here, opened, store_options
from hookit_actors._cli.terminal import fitted, line_width, require_consent, say, say_json
from hookit_actors._cli.undo_text import next_call, when
from hookit_actors._model.text import printable, shortened
from hookit_actors.stock._checkpoints.records import Checkpoint
from hookit_actors.stock._checkpoints.store import CheckpointStore
from hookit_actors.stock._paths import git_directory_around

_MOST_SHOWN = 20


@click.command()
@click.option("--all", "show_all", is_flag=True, help=f"Show more than the latest {_MOST_SHOWN}.")
@options.json_option
@click.option("--clear", is_flag=True, help="Delete this project's checkpoints.")
@options.yes_option
@store_options
def checkpoints(
    *, show_all: bool, as_json: bool, clear: bool, yes: bool, folder: str, state: str | None, group: str | None
) -> None:
    """List this project's checkpoints, the newest first.

    Each has the uncommitted work as it was before an agent's call. `hookit undo` goes back to one.

    \b
    Examples:
      hookit checkpoints
      hookit checkpoints --json --cwd ~/src/shop
    """
    store = find_store(folder, state, group)
    if store is None:
        say_json({"checkpoints": []}) if as_json else say(nothing_here(folder))
    elif clear:
        _clear(store, folder, yes=yes)
    else:
        with opened(store) as project:
            listed = [each for each in project.checkpoints if each.scope]
            if as_json:
                say_json({"checkpoints": [_as_json(each, project) for each in listed]})
            elif listed:
                _say_table(listed if show_all else listed[:_MOST_SHOWN], project)
                if not show_all and len(listed) > _MOST_SHOWN:
                    say(f"--all shows {len(listed) - _MOST_SHOWN:,} earlier ones.")
            else:
                say(nothing_here(folder))


def _clear(store: CheckpointStore, folder: str, *, yes: bool) -> None:
    require_consent(f"Delete every checkpoint of {printable(folder)}? Nothing can be undone after that.", yes=yes)
    store.clear()
    say("This project's checkpoints are deleted.")


def _counts(checkpoint: Checkpoint, project: ProjectCheckpoints) -> tuple[int, int]:
    """How many of its files are changed now, and how many missing."""
    differences = [each for each in project.comparer.differences(checkpoint) if not git_directory_around(each.path)]
    missing = sum(each.is_deleted for each in differences)
    return len(differences) - missing, missing


def _as_json(checkpoint: Checkpoint, project: ProjectCheckpoints) -> dict[str, Any]:
    changed, missing = _counts(checkpoint, project)
    call = checkpoint.call or {}
    return {
        "id": checkpoint.id,
        "time": datetime.fromtimestamp(checkpoint.time, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "agent": checkpoint.agent,
        "toolName": call.get("toolName"),
        "input": call.get("input"),
        "isUndo": checkpoint.undo is not None,
        "changed": changed,
        "missing": missing,
        "covers": sorted(checkpoint.scope),
        "commits": {tree.repository.top: tree.commit for tree in checkpoint.work_trees},
    }


def _say_table(listed: Sequence[Checkpoint], project: ProjectCheckpoints) -> None:
    click.secho(f"{'ID':<8}  {'Taken':<15}  {'Agent':<8}  Changed  Missing  Before", bold=True)
    for checkpoint in listed:
        changed, missing = (f"{count:,}" if count else "-" for count in _counts(checkpoint, project))
        agent = shortened(checkpoint.agent or "-", 20)
        start = f"{checkpoint.id}  {when(checkpoint):<15}  {agent:<8}  {changed:>7}  {missing:>7}  "
        click.echo(start + fitted(next_call(checkpoint), line_width() - len(start)))
