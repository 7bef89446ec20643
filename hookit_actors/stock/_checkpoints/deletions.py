"""Noticing that a session has deleted uncommitted files which were there before it began."""

import contextlib
import os
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from hookit_actors.stock._checkpoints.coverage import Coverage
from hookit_actors.stock._checkpoints.records import Checkpoint, PathState, Version
from hookit_actors.stock._checkpoints.saving import Saved
from hookit_actors.stock._checkpoints.store import CheckpointStore
from hookit_actors.stock._paths import git_directory_around, is_inside_any

_MOST_RUNNING_CALLS = 16


class Deletion(NamedTuple):
    """Files that are gone or about to go, and the checkpoint that has them."""

    paths: list[str]
    checkpoint: Checkpoint


class _RunningCall(NamedTuple):
    call_id: str | None
    checkpoint: Checkpoint


class DeletionWatch:
    """Follows one session's calls, and reports each file once.

    A call that names what it deletes is reported before it runs. A script's work is seen at its result, or else at the
    next checkpoint.
    """

    def __init__(self, session_opened_at: float) -> None:
        self._opened_at = session_opened_at
        self._first_number: int | None = None
        self._running: deque[_RunningCall] = deque(maxlen=_MOST_RUNNING_CALLS)
        self._settled: set[str] = set()  # reported, or only moved

    def before_call(
        self, store: CheckpointStore, saved: Saved, coverage: Coverage, call_id: str | None
    ) -> list[Deletion]:
        self._first_number = self._first_number or saved.checkpoint.number
        found = []
        if running := list(self._running):  # A copy, since another call may be ending on its own thread.
            previous = running[-1].checkpoint
            found.append(self._missing(store, store.ended_since(previous), previous))
        self._running.append(_RunningCall(call_id, saved.checkpoint))
        if coverage.moved:
            self._settled.update(path for path in saved.versions if is_inside_any(path, coverage.moved))
        if coverage.deleted:
            doomed = [each for each in saved.versions.values() if is_inside_any(each.path, coverage.deleted)]
            found.append(self._unreported(store, doomed, saved.checkpoint))
        return [each for each in found if each.paths]

    def take_checkpoint_of(self, call_id: str | None) -> Checkpoint | None:
        """The call has ended. Return the checkpoint that was taken before it, if any."""
        for call in list(self._running)[::-1]:
            if call.call_id == call_id:
                with contextlib.suppress(ValueError):  # Later calls have just pushed it out.
                    self._running.remove(call)
                return call.checkpoint
        return None

    def after_call(self, store: CheckpointStore, checkpoint: Checkpoint) -> list[Deletion]:
        versions = [*store.current().files.values(), *store.ended_since(checkpoint)]
        deletion = self._missing(store, versions, checkpoint)
        return [deletion] if deletion.paths else []

    def _missing(self, store: CheckpointStore, versions: Iterable[Version], checkpoint: Checkpoint) -> Deletion:
        missing = [each for each in versions if not os.path.lexists(each.path) and each.is_in(checkpoint)]
        return self._unreported(store, missing, checkpoint)

    def _unreported(self, store: CheckpointStore, versions: Iterable[Version], checkpoint: Checkpoint) -> Deletion:
        candidates = {
            each.path for each in versions if each.kind is PathState.SAVED and not each.is_staged
        } - self._settled
        paths = sorted(path for path in candidates if not git_directory_around(path) and self._was_there(store, path))
        self._settled.update(paths)
        return Deletion(paths, checkpoint)

    def _was_there(self, store: CheckpointStore, path: str) -> bool:
        """Whether one of this session's checkpoints found it as it had been before the session."""
        return any(
            version.kind is PathState.SAVED
            and version.changed_at < self._opened_at
            and (version.until is None or version.until > (self._first_number or 0))
            for version in store.versions_of(path)
        )
