"""Which checkpoint an undo with no id goes back to.

The checkpoints that undo itself took are the record of where it has got to. One that went back to checkpoint N has
passed over all between N and itself, so the next undo does not go forward again.
"""

import functools
from collections import defaultdict
from typing import NamedTuple

from hookit_actors.stock._checkpoints.comparing import Comparer
from hookit_actors.stock._checkpoints.deletions import Deletion
from hookit_actors.stock._checkpoints.planning import Planner, UndoPlan, UndoRequest
from hookit_actors.stock._checkpoints.records import Checkpoint, PathState, Version
from hookit_actors.stock._paths import git_directory_around


class UndoChoice(NamedTuple):
    """The plan to show. If it has only differences that undo leaves, the next undo starts before `passed`."""

    plan: UndoPlan
    passed: Checkpoint | None = None
    further_back: Checkpoint | None = None


class _DoneUndo(NamedTuple):
    """An undo that has been done."""

    own: Checkpoint
    target: Checkpoint | None  # None if it has expired
    target_number: int
    is_whole: bool


def choose(checkpoints: list[Checkpoint], planner: Planner, request: UndoRequest) -> UndoChoice | None:
    """The newest checkpoint since which something was changed or deleted. They come with the newest first."""
    steps = _steps(checkpoints)
    without_work: list[UndoPlan] = []
    for checkpoint in checkpoints:
        if checkpoint.undo:
            continue
        later = [step for step in steps if step.target_number <= checkpoint.number < step.own.number]
        plan_of = functools.partial(planner.plan, skip=functools.partial(_is_passed, checkpoint, later, request))
        plan = plan_of(checkpoint, with_new_files=request.remove_new)
        if plan.has_work:
            # A log that keeps changing must not hide a deletion. But no file is replaced from further back, unasked.
            if without_work and (plan.removals or not all(each.is_deleted for each in plan.restores)):
                return UndoChoice(without_work[0], passed=without_work[-1].checkpoint, further_back=checkpoint)
            plan = plan_of(checkpoint)
            if without_work:
                restored = {each.path for each in plan.restores}
                plan.held |= {path: hold for path, hold in without_work[0].held.items() if path not in restored}
                plan.unsaved |= {path: why for path, why in without_work[0].unsaved.items() if path not in restored}
            return UndoChoice(plan)
        was_shown = not request.paths and any(step.is_whole for step in later)
        if plan.has_differences_left and not was_shown:
            without_work.append(plan)
    return UndoChoice(without_work[0]) if without_work else None


def still_missing(checkpoints: list[Checkpoint], comparer: Comparer, plan: UndoPlan) -> list[Deletion]:
    """The deleted files whose last copy is in an earlier checkpoint than the plan's, with the newest first."""
    handled = {*(each.path for each in plan.restores), *plan.held}
    earlier = [each for each in checkpoints if each.number < plan.checkpoint.number and not each.undo]
    newest: dict[str, Checkpoint] = {}
    for difference in comparer.outdated:  # the oldest first
        version = difference.source
        assert isinstance(version, Version)
        is_missing = difference.is_deleted and version.kind is PathState.SAVED and version.path not in handled
        if is_missing and not git_directory_around(version.path) and (holder := version.newest_holder(earlier)):
            newest[version.path] = holder
    paths = defaultdict(list)
    for path, holder in sorted(newest.items()):
        paths[holder.number].append(path)
    return [Deletion(paths[each.number], each) for each in earlier if each.number in paths]


def _steps(checkpoints: list[Checkpoint]) -> list[_DoneUndo]:
    """Less those that were themselves undone."""
    by_number = {each.number: each for each in checkpoints}
    steps: list[_DoneUndo] = []
    undone = set()
    for own in checkpoints:
        if own.undo and own.number not in undone:
            undone.add(own.undo.target)
            target = by_number.get(own.undo.target)
            if target is None or target.undo is None:
                steps.append(_DoneUndo(own, target, own.undo.target, own.undo.is_whole))
    return steps


def _is_passed(checkpoint: Checkpoint, steps: list[_DoneUndo], request: UndoRequest, path: str) -> bool:
    """Whether an undo has already taken this path further back than the checkpoint."""
    for step in steps:
        was_considered = step.is_whole and not request.paths and step.target is not None and step.target.covers(path)
        if step.target_number < checkpoint.number and (path in step.own.scope or was_considered):
            return True
    return False
