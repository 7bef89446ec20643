"""What the actor does before and after one call, and what it says of it."""

import contextlib
import logging
import shlex
import sqlite3
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from hookit_actors import Decision, Invocation, ToolCall, ToolResult
from hookit_actors.stock._checkpoints import retention
from hookit_actors.stock._checkpoints.coverage import Coverage, coverage_of
from hookit_actors.stock._checkpoints.deletions import Deletion, DeletionWatch
from hookit_actors.stock._checkpoints.location import store_folder
from hookit_actors.stock._checkpoints.pool import StorePool
from hookit_actors.stock._checkpoints.records import Checkpoint, Omission
from hookit_actors.stock._checkpoints.saving import Saved, Saver
from hookit_actors.stock._checkpoints.scanning import ProjectScanner, Scan
from hookit_actors.stock._checkpoints.settings import MIB, Settings
from hookit_actors.stock._checkpoints.store import CheckpointStore, StoreError, StoreSetAside
from hookit_actors.stock._cleaning import SecretCleaner
from hookit_actors.stock._deadline import Deadline, OutOfTime
from hookit_actors.stock._git.program import Git
from hookit_actors.stock._paths import is_inside, is_inside_any, listed_paths, shown_path

_PROGRESS_SECONDS = 3.0
_OUT_OF_TIME = str(Omission.OUT_OF_TIME.explanation)


class SessionNotes:
    """What the actor remembers of a session."""

    def __init__(self, opened_at: float) -> None:
        self.deletions = DeletionWatch(opened_at)
        self._told: set[str] = set()

    def untold(self, subjects: Iterable[str]) -> list[str]:
        """Those that the user has not yet been told of. From now on they count as told."""
        new = [subject for subject in subjects if subject not in self._told]
        self._told.update(new)
        return new


class _CallWork:
    """One piece of the actor's work. It has `run`, and `answer_so_far` for when that takes too long."""

    def __init__(self, invocation: Invocation, memory: SessionNotes, stores: StorePool, deadline: Deadline) -> None:
        self._invocation = invocation
        self._memory = memory
        self._stores = stores
        self._deadline = deadline

    def _store(self, project: str) -> contextlib.AbstractContextManager[CheckpointStore]:
        assert self._invocation.state_file
        return self._stores.borrowed(store_folder(self._invocation.state_file.parent, project, self._invocation.group))


class BeforeCall(_CallWork):
    """Takes the checkpoint."""

    _coverage: Coverage | None = None
    _decision: Decision | None = None
    _damage_notices: tuple[str, ...] = ()
    _next_progress_at = 0.0

    def run(self) -> Decision:
        try:
            coverage = self._coverage = coverage_of(self._invocation, self._deadline)
        except OutOfTime:
            return self.answer_so_far()
        if coverage is None:
            return Decision.ok()
        if not coverage.scope:
            return Decision.ok(notice=_joined(self._notices_of_width(coverage)))
        try:
            self._save_despite_damage(coverage)
        except OutOfTime:
            return self.answer_so_far()
        except StoreError as error:
            return self._decision or self._without_checkpoint(str(error), self._uncommitted(coverage))
        return self.answer_so_far()

    def answer_so_far(self) -> Decision:
        """Another thread calls this when the time is up, so it must not touch the disk."""
        if self._coverage is None:
            return Decision.fail(f"this may destroy files, and no checkpoint could be taken: {_OUT_OF_TIME}")
        return self._decision or self._without_checkpoint(_OUT_OF_TIME, self._coverage.at_stake)

    def _save_despite_damage(self, coverage: Coverage) -> None:
        with self._store(coverage.roots[0]) as store:
            try:
                with store.writing(self._deadline):
                    self._save(store, coverage)
            except StoreSetAside as error:
                self._damage_notices = (f"New checkpoints begin, since {error}.",)
                with store.writing(self._deadline):
                    self._save(store, coverage)

    def _save(self, store: CheckpointStore, coverage: Coverage) -> None:
        invocation = self._invocation
        call = invocation.event
        assert isinstance(call, ToolCall)
        settings = Settings.of(invocation.options)
        cleaner = SecretCleaner(invocation.redact)
        cleaned_call = {"toolName": cleaner.text(call.tool_name), "input": cleaner.input(call.tool_name, call.input)}
        scan = self._scan(coverage, coverage.scope, store.shadow_folder)
        checkpoint = Checkpoint(
            scope=coverage.scope,
            work_trees=tuple(scan.work_trees),
            roots=tuple(coverage.roots),
            agent=cleaner.optional(invocation.context.host),
            call=cleaned_call,
        )
        self._next_progress_at = time.monotonic() + _PROGRESS_SECONDS
        saved = Saver(store, settings, self._deadline, self._show_progress).save(checkpoint, scan, coverage.named)
        deletions = self._memory.deletions.before_call(store, saved, coverage, call.tool_call_id)
        self._decision = self._decide(coverage, scan, saved, deletions)
        with contextlib.suppress(sqlite3.OperationalError, OSError):  # The checkpoint stands, and the next tries again.
            retention.tidy(store, settings, has_grown=saved.new_bytes > 0)

    def _scan(self, coverage: Coverage, scope: Collection[str], shadow_folder: Callable[[str], Path]) -> Scan:
        scanner = ProjectScanner(
            roots=coverage.roots,
            named=coverage.named,
            settings=Settings.of(self._invocation.options),
            shadow_folder=shadow_folder,
            git=Git(self._invocation.env, self._deadline),
            deadline=self._deadline,
        )
        return scanner.scan(scope)

    def _uncommitted(self, coverage: Coverage) -> Collection[str]:
        """Of what the call destroys, what git could not give back. It needs no store."""
        if not coverage.at_stake:
            return ()
        with contextlib.suppress(OSError, OutOfTime), tempfile.TemporaryDirectory() as folder:
            return self._scan(coverage, coverage.at_stake, Path(folder).joinpath).files
        return coverage.at_stake

    def _decide(self, coverage: Coverage, scan: Scan, saved: Saved, deletions: list[Deletion]) -> Decision:
        project = coverage.roots[0]
        omitted = {path: why for path, omission in saved.omissions.items() if (why := omission.explanation)}
        at_stake = {path: why for path, why in omitted.items() if is_inside_any(path, coverage.destroyed)}
        untold = {path: omitted[path] for path in self._memory.untold(omitted) if path not in at_stake}
        notices = [*self._damage_notices, *self._notices_of_width(coverage)]
        notices += [_notice_of(each, saved.checkpoint) for each in deletions]
        for problem in self._memory.untold(scan.git_problems):
            notices.append(f"Checkpoints cover only small folders here, since {problem}.")
        if untold:
            notices.append(f"Checkpoints do not cover {_with_reasons(untold, project)}.")
        if at_stake:
            reason = f"this may destroy what no checkpoint can hold: {_with_reasons(at_stake, project)}"
            return Decision.fail(reason, notice=_joined(notices))
        return Decision.ok(notice=_joined(notices))

    def _without_checkpoint(self, cause: str, at_stake: Collection[str]) -> Decision:
        if at_stake:
            assert self._coverage
            files = listed_paths(at_stake, self._coverage.roots[0])
            return Decision.fail(f"this may destroy {files}, and no checkpoint could be taken: {cause}")
        notices = self._memory.untold([f"Calls go ahead with no checkpoint: {cause}."])
        return Decision.ok(notice=_joined(notices))

    def _notices_of_width(self, coverage: Coverage) -> list[str]:
        notices = (
            f"In {root}, checkpoints cover only the files that a call names, since your home is in it."
            for root in coverage.too_wide
        )
        return self._memory.untold(notices)

    def _show_progress(self, done: int, total: int) -> None:
        """A notice in the Decision would come too late."""
        if time.monotonic() >= self._next_progress_at:
            self._next_progress_at = time.monotonic() + 3 * _PROGRESS_SECONDS
            message = f"Saving a checkpoint: {done / MIB:,.0f} of {max(done, total) / MIB:,.0f} MiB."
            logging.getLogger("hookit_actors").warning(message, extra={"session_id": self._invocation.session_id})


class AfterCall(_CallWork):
    """Looks for what the call has deleted. It never fails, which would withhold the result."""

    def run(self) -> Decision:
        result = self._invocation.event
        assert isinstance(result, ToolResult)
        checkpoint = self._memory.deletions.take_checkpoint_of(result.tool_call_id)
        if checkpoint is None:
            return Decision.ok()
        with contextlib.suppress(StoreError), self._store(checkpoint.roots[0]) as store, store.reading():
            return Decision.ok(notice=_joined(map(_notice_of, self._memory.deletions.after_call(store, checkpoint))))
        return Decision.ok()

    def answer_so_far(self) -> Decision:
        return Decision.ok()


def _notice_of(deletion: Deletion, upcoming: Checkpoint | None = None) -> str:
    checkpoint = deletion.checkpoint
    files = listed_paths(deletion.paths, checkpoint.roots[0])
    what = "This call deletes" if checkpoint == upcoming else "A call has deleted"
    them = "it" if len(deletion.paths) == 1 else "them"
    return f"{what} {files}, which git does not have. {_undo_commands(deletion)} brings {them} back."


def _undo_commands(deletion: Deletion) -> str:
    """Undo leaves other work trees alone unless they are named, and then it leaves alone all else."""
    checkpoint = deletion.checkpoint
    tops = {tree.repository.top for tree in checkpoint.work_trees if tree.is_other}
    named = sorted(top for top in tops if any(is_inside(path, top) for path in deletion.paths))
    commands = [] if all(is_inside_any(path, tops) for path in deletion.paths) else [f"`hookit undo {checkpoint.id}`"]
    if named:
        paths = shlex.join(shown_path(top, checkpoint.roots[0]) for top in named)
        commands.append(f"`hookit undo {checkpoint.id} {paths}`")
    return " and then ".join(commands)


def _with_reasons(reasons: Mapping[str, str], project: str) -> str:
    by_reason = defaultdict(list)
    for path, reason in reasons.items():
        by_reason[reason].append(path)
    return "; ".join(f"{listed_paths(paths, project)} ({reason})" for reason, paths in by_reason.items())


def _joined(notices: Iterable[str]) -> str | None:
    return "\n".join(notices) or None
