"""What `hookit undo` tells the user."""

import difflib
import os
import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime

import click

from hookit_actors._cli.terminal import counted, say
from hookit_actors._model.text import printable, shortened
from hookit_actors.errors import HookitError
from hookit_actors.stock._checkpoints.comparing import FileDifference, work_tree_of
from hookit_actors.stock._checkpoints.content import read_chunks
from hookit_actors.stock._checkpoints.deletions import Deletion
from hookit_actors.stock._checkpoints.planning import Hold, UndoPlan
from hookit_actors.stock._checkpoints.records import Checkpoint
from hookit_actors.stock._checkpoints.restoring import EarlierFiles
from hookit_actors.stock._cleaning import main_value
from hookit_actors.stock._paths import git_directory_around, shown_path
from hookit_actors.stock._secrets import hide_secrets

_MOST_REPLACED = 200
_MOST_LISTED = 20
_MOST_EARLIER = 3
_PRIVATE_KEY_MARK = "PRIVATE KEY-----"
_MAY_HOLD_SECRETS = "Not shown, since it may hold secrets."
_MOST_DIFF_BYTES = 2**20
_SHORT_COMMIT = 10
_HOLDS = {
    Hold.IGNORED: "Changed, but ignored by git, so it may be in use. Name it to put it back:",
    Hold.DATABASE: "A database that may be in use. Name it to put it back:",
    Hold.HOOK_FILE: "Hook files and agents' settings. Name one to put it back:",
    Hold.OTHER_WORK_TREE: "In another work tree. Name it to put it back:",
    Hold.HEAD_MOVED: "Different because HEAD has moved. Name it to put it back:",
    Hold.NEW_REPOSITORY: "In a new repository. Name it to remove it:",
    Hold.OBSTRUCTED: "Deleted, but a new file or link is in the way. --remove-new removes that:",
    Hold.FILTERED: "Only git can check these out, through its filter:",
    Hold.NEW: "New, and left. --remove-new removes them:",
}


def when(checkpoint: Checkpoint) -> str:
    return f"{datetime.fromtimestamp(checkpoint.time):%b %d %H:%M:%S}"


def next_call(checkpoint: Checkpoint) -> str:
    if checkpoint.call is None:
        return "hookit undo"
    return f"{checkpoint.call['toolName']}: {main_value(checkpoint.call['input'])}"


def brief_call(checkpoint: Checkpoint) -> str:
    return shortened(next_call(checkpoint), 70)


def nothing_to_undo(names: Sequence[str], checkpoints: Sequence[Checkpoint]) -> str:
    subject = (
        f"No checkpoint has another version of {', '.join(names)}"
        if names
        else "No file that checkpoints cover is changed or missing"
    )
    if any(each.undo for each in checkpoints):
        return f"Nothing to undo. {subject}, further back than the last undo."
    return f"Nothing to undo. {subject}."


def question(plan: UndoPlan) -> str:
    steps = [f"put back {counted(len(plan.restores), 'file')}"] if plan.restores else []
    steps += [f"remove {counted(len(plan.removals), 'file')}"] if plan.removals else []
    return f"{' and '.join(steps).capitalize()}?"


def say_plan(plan: UndoPlan, folder: str) -> None:
    checkpoint = plan.checkpoint
    agent = f"{shortened(checkpoint.agent, 20)}'s " if checkpoint.agent else ""
    click.secho(f"Checkpoint {checkpoint.id}, {when(checkpoint)}, before {agent}{brief_call(checkpoint)}", bold=True)
    _say_paths([each.path for each in plan.restores if each.is_deleted], folder, "deleted", "red")
    _say_paths(
        [each.path for each in plan.restores if not each.is_deleted], folder, "changed", "yellow", _MOST_REPLACED
    )
    _say_paths(plan.removals, folder, "new", "green", _MOST_REPLACED)
    for hold, heading in _HOLDS.items():
        if paths := [path for path, each in plan.held.items() if each is hold]:
            say(heading)
            _say_git_commands(paths, checkpoint) if hold is Hold.FILTERED else _say_paths(paths, folder)
    if plan.only_staged:
        say(f"Had other content staged, which `hookit undo {checkpoint.id} --staged` puts in the file:")
        _say_paths(plan.only_staged, folder)
    for omission in dict.fromkeys(plan.unsaved.values()):
        say(f"Cannot be brought back, since the checkpoint left it out ({omission.explanation}):")
        _say_paths([path for path, each in plan.unsaved.items() if each is omission], folder)
    for tree in plan.lost_commits:
        say(
            f"The committed files of {tree.repository.top} cannot be brought back, since git cannot give commit "
            f"{_short(tree.commit)}. A clone that has it can."
        )
    for moved in plan.moved_heads:
        place = "" if moved.top == folder else f" of {shown_path(moved.top, folder)}"
        say(f"HEAD{place} has moved from {_short(moved.then)} to {_short(moved.now)}, and stays there.")


def say_still_missing(deletions: Sequence[Deletion], folder: str) -> None:
    if deletions:
        say("Earlier checkpoints have files that are still missing:")
    for paths, checkpoint in deletions[:_MOST_EARLIER]:
        more = f" and {len(paths) - 1:,} more" if len(paths) > 1 else ""
        say(f"  {checkpoint.id}  {shown_path(paths[0], folder)}{more}, before {brief_call(checkpoint)}")
    if len(deletions) > _MOST_EARLIER:
        say("  `hookit checkpoints` shows the others.")


def say_diffs(plan: UndoPlan, contents: EarlierFiles, folder: str, is_secret: Callable[[str], bool]) -> None:
    """From each file as it is to how it would be."""
    restores = {each.path: each for each in plan.restores}
    for path in sorted([*restores, *plan.removals]):
        if git_directory_around(path):
            continue
        name = shown_path(path, folder)
        click.secho(f"--- {name} (now)\n+++ {name} (after undo)", bold=True)
        if is_secret(path):
            say(_MAY_HOLD_SECRETS)
        else:
            _say_diff(path, restores.get(path), contents)


def _say_diff(path: str, difference: FileDifference | None, contents: EarlierFiles) -> None:
    try:
        now = [] if difference and difference.is_deleted else _lines(read_chunks(path, os.lstat(path)))
        then = _lines(contents.of(difference).chunks) if difference else []
    except (OSError, HookitError) as error:
        say(f"Not shown: {getattr(error, 'strerror', None) or error}.")
        return
    if now is None or then is None:
        say("Not shown, since it is binary or large.")
    elif any(_PRIVATE_KEY_MARK in line for line in (*now, *then)):  # Other secrets fit in a line.
        say(_MAY_HOLD_SECRETS)
    elif now == then and difference and not difference.is_deleted:
        say("Only its kind or executable bit differs.")
    else:
        for line in list(difflib.unified_diff(now, then))[2:]:
            shown = printable(hide_secrets(line.removesuffix("\n")).expandtabs(4))
            click.secho(shown, fg={"+": "green", "-": "red", "@": "cyan"}.get(line[0]))


def _lines(chunks: Iterable[bytes]) -> list[str] | None:
    content = b""
    for chunk in chunks:
        content += chunk
        if len(content) > _MOST_DIFF_BYTES or b"\0" in chunk:
            return None
    return [line.decode(errors="backslashreplace") for line in content.splitlines(keepends=True)]


def _say_paths(
    paths: Collection[str], folder: str, label: str = "", colour: str | None = None, most: int = _MOST_LISTED
) -> None:
    """A nested repository's `.git` is one line."""
    names = sorted({git_directory_around(path) or path for path in paths})
    start = f"  {click.style(f'{label:<7}', fg=colour)}  " if label else "  "
    for name in names[:most]:
        click.echo(start + shown_path(name, folder))
    if len(names) > most:
        click.echo(f"{start}and {len(names) - most:,} more")


def _say_git_commands(paths: Iterable[str], checkpoint: Checkpoint) -> None:
    by_tree = defaultdict(list)
    for path in paths:
        if tree := work_tree_of(checkpoint, path):
            by_tree[tree].append(os.path.relpath(path, tree.repository.top))
    for tree, names in by_tree.items():
        words = ["git", "-C", tree.repository.top, "--literal-pathspecs", "restore", f"--source={tree.commit}", "--"]
        say(f"  {shlex.join([*words, *names])}")


def _short(commit: str | None) -> str:
    return commit[:_SHORT_COMMIT] if commit else "no commit"
