"""Keeping the stores within their age and size."""

import contextlib
import os
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hookit_actors.stock._checkpoints.content import CHUNK_BYTES, split_digests
from hookit_actors.stock._checkpoints.records import PathState, Version
from hookit_actors.stock._checkpoints.settings import Settings
from hookit_actors.stock._checkpoints.store import DATABASE_NAME, CheckpointStore, StoreError, stores_beside
from hookit_actors.stock._clock import expiry_time
from hookit_actors.stock._deadline import Deadline, OutOfTime

_SWEEP_SECONDS = 6 * 3600
_RECENT_SECONDS = 600
_SMALL_BYTES = 2**16
_FILL = 0.9  # Making room goes this far below the limit, so that it is not needed again at the next call.

# The order in which content is given up.
_OLDER_OF_EXISTING, _LAST_OF_EXISTING, _OLDER_OF_DELETED, _LAST_OF_DELETED = range(4)


class _Candidate(NamedTuple):
    """A Version that could be given up. The first to go sorts first."""

    rank: int
    is_small: bool  # Giving up a small file frees next to nothing, so the large ones of its rank go first.
    saved_at: float
    store_number: int
    version_id: int
    version: Version


def tidy(store: CheckpointStore, settings: Settings, *, has_grown: bool) -> None:
    """Do whatever is due after a checkpoint. The caller is inside `store.writing`, and no other store is waited for."""
    last_sweep = _claim_sweep(store.folder.parent, settings)
    if last_sweep is not None:
        _drop_expired(store, last_sweep)
        for folder in stores_beside(store.folder):
            with _opened_if_free(folder) as other:
                if other:
                    _drop_expired(other, last_sweep)
    if not has_grown:
        return
    if store.size() > settings.max_project_bytes:
        _make_room([store], settings.max_project_bytes)
    others = stores_beside(store.folder)
    if store.size() + sum(map(_size_on_disk, others)) > settings.max_total_bytes:
        with contextlib.ExitStack() as stack:
            free = [other for folder in others if (other := stack.enter_context(_opened_if_free(folder)))]
            _make_room([store, *free], settings.max_total_bytes)


def _claim_sweep(parent: Path, settings: Settings) -> float | None:
    """If it is time to look for what has expired, return when that was last done."""
    marker = parent / "last-sweep"
    now = time.time()
    try:
        last_sweep = marker.stat().st_mtime
    except FileNotFoundError:
        last_sweep = None
    if last_sweep is not None and abs(now - last_sweep) < min(_SWEEP_SECONDS, settings.keep_seconds):
        return None
    marker.touch(0o600)
    os.utime(marker, (now, now))
    return last_sweep


def _drop_expired(store: CheckpointStore, last_sweep: float) -> None:
    keep_seconds = Settings.of(store.options()).keep_seconds
    expiry = expiry_time(time.time(), keep_seconds, latest_before=lambda moment: min(last_sweep, moment))
    store.drop_checkpoints(before=expiry)
    checkpoints = store.checkpoints()
    if not checkpoints:
        store.delete_database()
        return
    store.drop_versions([each for each in store.versions() if each.newest_holder(checkpoints) is None])
    store.drop_unused_chunks()
    store.delete_shadows()  # Some may be of work trees that are gone.


def _make_room(stores: list[CheckpointStore], limit: float) -> None:
    for store in stores:
        store.drop_unused_chunks()
    excess = sum(store.size() for store in stores) - limit * _FILL
    versions = [[each for each in store.versions() if each.kind is PathState.SAVED and each.chunks] for store in stores]
    users = [Counter(digest for each in saved for digest in split_digests(each.chunks)) for saved in versions]
    evicted: list[list[Version]] = [[] for _ in stores]
    candidates = [each for number, store in enumerate(stores) for each in _candidates(store, number, versions[number])]
    for candidate in sorted(candidates):
        if excess <= 0:
            break
        version = candidate.version
        evicted[candidate.store_number].append(version)
        for position, digest in enumerate(split_digests(version.chunks)):
            users[candidate.store_number][digest] -= 1
            if not users[candidate.store_number][digest]:
                excess -= min(CHUNK_BYTES, version.size - position * CHUNK_BYTES)
    for store, its_versions in zip(stores, evicted, strict=True):
        store.evict(its_versions)
        store.drop_unused_chunks()


def _candidates(store: CheckpointStore, store_number: int, saved: list[Version]) -> Iterator[_Candidate]:
    """All but the files of a recent newest checkpoint, whose call may be about to destroy them."""
    checkpoints = store.checkpoints()
    times = {checkpoint.number: checkpoint.time for checkpoint in checkpoints}
    in_use = [newest for newest in checkpoints[:1] if time.time() - newest.time < _RECENT_SECONDS]
    last_copies = {version.path: version for version in saved if not version.is_staged}
    for version in saved:
        if any(map(version.is_in, in_use)):
            continue
        is_last = last_copies.get(version.path, version) is version
        if os.path.lexists(version.path):
            rank = _LAST_OF_EXISTING if is_last else _OLDER_OF_EXISTING
        else:
            rank = _LAST_OF_DELETED if is_last else _OLDER_OF_DELETED
        is_small = version.size < _SMALL_BYTES
        yield _Candidate(rank, is_small, times.get(version.first, 0.0), store_number, version.id, version)


def _size_on_disk(folder: Path) -> int:
    try:
        return (folder / DATABASE_NAME).stat().st_size
    except OSError:
        return 0


@contextlib.contextmanager
def _opened_if_free(folder: Path) -> Iterator[CheckpointStore | None]:
    """None if the store is in use, or cannot be used."""
    with contextlib.closing(CheckpointStore(folder)) as store, contextlib.ExitStack() as stack:
        try:
            stack.enter_context(store.writing(Deadline(0)))
        except (OutOfTime, StoreError):
            yield None
        else:
            yield store
