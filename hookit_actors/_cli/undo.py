"""`hookit undo`."""

import contextlib
import os
import re
import sys
import time
from collections.abc import Sequence

import click

from hookit_actors._cli import options, undo_text
from hookit_actors._cli.checkpoint_stores import ProjectCheckpoints, find_store, nothing_here, opened, store_options
from hookit_actors._cli.starter_paths import StarterPaths
from hookit_actors._cli.terminal import complain, counted, say
from hookit_actors._model.text import quoted
from hookit_actors.errors import HookitError
from hookit_actors.stock._checkpoints.choosing import UndoChoice, choose, still_missing
from hookit_actors.stock._checkpoints.planning import Planner, UndoPlan, UndoRequest
from hookit_actors.stock._checkpoints.records import Checkpoint, Undo
from hookit_actors.stock._checkpoints.restoring import EarlierFiles, Restorer
from hookit_actors.stock._checkpoints.settings import MIB
from hookit_actors.stock._deadline import Deadline
from hookit_actors.stock._paths import real_location, shown_path

_ID = re.compile(r"[0-9a-f]{8}")
_PROGRESS_SECONDS = 1.0


@click.command()
@click.argument(
    "arguments", nargs=-1, metavar="[ID] [PATH]...", type=click.Path(readable=False), callback=options.not_empty
)
@click.option("--diff", is_flag=True, help="Show how each file would change.")
@click.option("--remove-new", is_flag=True, help="Also remove the files that have been made since.")
@click.option("--staged", is_flag=True, help="Put back what was staged and has been lost, in the file's place.")
@options.yes_option
@store_options
def undo(
    *,
    arguments: Sequence[str],
    diff: bool,
    remove_new: bool,
    staged: bool,
    yes: bool,
    folder: str,
    state: str | None,
    group: str | None,
) -> None:
    """Put back the files that were changed or deleted since a checkpoint.

    It shows them, asks, and first saves what it will replace. With no ID it takes the newest checkpoint that differs,
    and each time after that goes further back. Exits 1 if a file could not be put back.

    \b
    Examples:
      hookit undo
      hookit undo src/cart.py --diff
      hookit undo 3f9a61c2 --remove-new
    """
    store = find_store(folder, state, group)
    if store is None:
        raise HookitError(nothing_here(folder))
    with opened(store) as project:
        given, names = _split(arguments, project.checkpoints, folder)
        paths = frozenset(real_location(os.path.join(folder, name.rstrip("/") or "/")) for name in names)
        request = UndoRequest(folder, paths, remove_new=remove_new, staged=staged)
        starter_paths = StarterPaths(folder)
        planner = Planner(project.comparer, request, starter_paths.is_hook_file)
        choice = UndoChoice(planner.plan(given)) if given else choose(project.checkpoints, planner, request)
        if choice is None:
            say(undo_text.nothing_to_undo(names, project.checkpoints))
            return
        plan = choice.plan
        contents = EarlierFiles(plan, store, project.scratch)
        undo_text.say_plan(plan, folder)
        if diff:
            with store.reading():
                undo_text.say_diffs(plan, contents, folder, starter_paths.is_secret_file)
        if not paths:
            undo_text.say_still_missing(still_missing(project.checkpoints, project.comparer, plan), folder)
        if not plan.has_work:
            _pass_over(choice, project, remember=not (diff or paths))
        elif yes or _is_confirmed(plan):
            _carry_out(plan, project, contents, request)
        elif diff:
            say("Nothing has changed.")
            return
        else:
            raise click.ClickException("Nothing has changed.")
        if plan.unsaved or (plan.lost_commits and not paths):
            raise click.exceptions.Exit(1)


def _split(
    arguments: Sequence[str], checkpoints: list[Checkpoint], folder: str
) -> tuple[Checkpoint | None, Sequence[str]]:
    """The checkpoint that the first argument names, if it does, and the paths."""
    first = arguments[0] if arguments else ""
    for checkpoint in checkpoints:
        if checkpoint.id == first:
            return checkpoint, arguments[1:]
    if _ID.fullmatch(first) and not os.path.lexists(os.path.join(folder, first)):
        raise HookitError(
            f"This project has no checkpoint {quoted(first)}; see `hookit checkpoints`. A file is ./{first}."
        )
    return None, arguments


def _is_confirmed(plan: UndoPlan) -> bool:
    try:
        return click.confirm(undo_text.question(plan))
    except click.Abort:  # Nobody is there to answer.
        say()
        return False


def _pass_over(choice: UndoChoice, project: ProjectCheckpoints, *, remember: bool) -> None:
    say("Nothing to put back.")
    if choice.further_back:
        call = undo_text.brief_call(choice.further_back)
        say(f"`hookit undo {choice.further_back.id}` goes further back, to before {call}")
    if choice.passed and remember:
        with project.store.writing(Deadline()):
            plan = UndoPlan(choice.passed)
            restorer = Restorer(plan, project.store, EarlierFiles(plan, project.store, project.scratch))
            restorer.save(Undo(choice.passed.number, is_whole=True), lambda _done, _total: None)


def _carry_out(plan: UndoPlan, project: ProjectCheckpoints, contents: EarlierFiles, request: UndoRequest) -> None:
    restorer = Restorer(plan, project.store, contents)
    total = len(plan.restores) + len(plan.removals)
    with project.store.writing(Deadline()):
        with contextlib.closing(_ProgressLine()) as line:
            step = Undo(plan.checkpoint.number, is_whole=not (request.paths or request.staged))
            own = restorer.save(step, lambda done, of: line.show(f"Saving: {done / MIB:,.0f} of {of / MIB:,.0f} MiB"))
        say(f"What is there now is saved: `hookit undo {own.id}` takes this back.")
        with contextlib.closing(_ProgressLine()) as line:
            restorer.restore(lambda done: line.show(f"Putting back: {done:,} of {total:,} files"))
    for path, cause in restorer.failures.items():
        complain("error", f"{shown_path(path, request.folder)}: {cause}")
    restored = sum(each.path not in restorer.failures for each in plan.restores)
    removed = sum(path not in restorer.failures for path in plan.removals)
    say(f"Put back {counted(restored, 'file')}" + (f", and removed {removed}." if removed else "."))
    if restorer.failures:
        raise click.exceptions.Exit(1)


class _ProgressLine:
    """Says on stderr how far long work has got. In a terminal each report replaces the last."""

    def __init__(self) -> None:
        self._next_at = time.monotonic() + _PROGRESS_SECONDS
        self._is_terminal = sys.stderr.isatty()

    def show(self, text: str) -> None:
        if time.monotonic() >= self._next_at:
            self._next_at = time.monotonic() + (0.1 if self._is_terminal else _PROGRESS_SECONDS)
            click.echo(f"\r{text}\x1b[K" if self._is_terminal else text, err=True, nl=not self._is_terminal)

    def close(self) -> None:
        if self._is_terminal:
            click.echo("\r\x1b[K", err=True, nl=False)
