"""Copying what a Scan found into the store."""

import contextlib
import os
import shutil
import sqlite3
import stat
import time
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from hookit_actors.stock._checkpoints.content import (
    CHUNK_BYTES,
    digest_of,
    open_files,
    read_chunks,
    read_chunks_in_child,
    rechunked,
)
from hookit_actors.stock._checkpoints.private_folders import private_folders
from hookit_actors.stock._checkpoints.records import Checkpoint, Omission, PathState, Version, stamp_of
from hookit_actors.stock._checkpoints.scanning import Scan, StagedContent
from hookit_actors.stock._checkpoints.settings import MIB, Settings
from hookit_actors.stock._checkpoints.store import CheckpointStore
from hookit_actors.stock._deadline import Deadline, OutOfTime
from hookit_actors.stock._git.program import GitError
from hookit_actors.stock._paths import git_directory_around, is_inside_any

_BATCH_BYTES = 4 * MIB
_SPARE_DISK_BYTES = MIB // 4  # for the checkpoint's own record
_READ_ATTEMPTS = 3
_BULK_SHARE = 0.7  # of the project's limit

Progress = Callable[[int, int], object]
"""Is told how many bytes are done, and of how many."""


class Saved(NamedTuple):
    """A checkpoint that has just been taken."""

    checkpoint: Checkpoint
    versions: dict[str, Version]  # by path, and none that is staged
    omissions: dict[str, Omission]
    new_bytes: int


class _Unsaved(Exception):
    def __init__(self, omission: Omission) -> None:
        self.omission = omission


class _Changed(NamedTuple):
    """A file that must be read. The most important sorts first."""

    is_unnamed: bool
    is_ignored: bool
    size: int
    path: str
    status: os.stat_result


class Saver:
    """Takes one checkpoint. A file that cannot be saved is left out, and the others are saved all the same."""

    def __init__(self, store: CheckpointStore, settings: Settings, deadline: Deadline, progress: Progress) -> None:
        self._store = store
        self._settings = settings
        self._deadline = deadline
        self._progress = progress
        self._found: dict[str, Version] = {}
        self._found_staged: dict[str, Version] = {}
        self._omissions: dict[str, Omission] = {}
        self._uncommitted: list[Version] = []  # whose content a failed write would take with it
        self._uncommitted_bytes = 0
        self._new_bytes = 0
        self._kept_bytes = 0  # of all the files in this checkpoint
        self._read_bytes = 0
        self._bytes_to_read = 0
        self._free_bytes = 0
        self._open_files: set[tuple[int, int]] = set()

    def save(self, checkpoint: Checkpoint, scan: Scan, named: Collection[str]) -> Saved:
        """What is `named` is saved first. The caller is inside `store.writing`."""
        checkpoint = checkpoint._replace(private_folders=private_folders(checkpoint.scope, [*scan.files, *scan.staged]))
        for path in scan.absent:
            self._found[path] = Version(path, PathState.ABSENT)
        for path, omission in scan.left_out.items():
            self._leave_out(Version(path, PathState.LEFT_OUT), omission)
        changed = sorted(self._changed_files(scan, named))
        if changed or scan.staged:
            self._bytes_to_read = sum(each.size for each in changed if each.size <= self._settings.max_file_bytes)
            self._free_bytes = shutil.disk_usage(self._store.folder).free
            self._open_files = open_files()
            for file in changed:
                self._save_file(file)
            for path, staged in scan.staged.items():
                self._save_staged(path, staged)
            with contextlib.suppress(_Unsaved):
                self._commit()
        return Saved(self._record(checkpoint), self._found, self._omissions, self._new_bytes)

    def _changed_files(self, scan: Scan, named: Collection[str]) -> list[_Changed]:
        """Note the files that are as the store has them, and return the others. This is the hot loop."""
        current = self._store.current().files
        ignored = scan.ignored
        changed = []
        for path in dict.fromkeys(scan.files):
            try:
                status = os.lstat(path)
            except (FileNotFoundError, NotADirectoryError):
                self._found[path] = Version(path, PathState.ABSENT)
                continue
            except OSError:
                self._leave_out(Version(path, PathState.LEFT_OUT), Omission.UNREADABLE)
                continue
            known = current.get(path)
            is_ignored = path in ignored
            if known and known.stamp == stamp_of(status) and not known.omission and known.is_ignored == is_ignored:
                self._found[path] = known
                self._kept_bytes += known.size
            else:
                changed.append(_Changed(not is_inside_any(path, named), is_ignored, status.st_size, path, status))
        return changed

    def _save_file(self, file: _Changed) -> None:
        status = file.status
        try:
            version = self._version_of(file)
        except _Unsaved as unsaved:
            self._leave_out(Version(file.path, PathState.LEFT_OUT, stamp=stamp_of(status)), unsaved.omission)
        except (FileNotFoundError, NotADirectoryError):
            self._found[file.path] = Version(file.path, PathState.ABSENT)
        except OSError:
            self._leave_out(Version(file.path, PathState.LEFT_OUT, stamp=stamp_of(status)), Omission.UNREADABLE)
        else:
            self._found[file.path] = version
            self._kept_bytes += version.size
            self._uncommitted.append(version)

    def _version_of(self, file: _Changed) -> Version:
        path, status = file.path, file.status
        if stat.S_ISDIR(status.st_mode) and not git_directory_around(path):
            return Version(path, PathState.ABSENT)  # What is inside has Versions of its own.
        if stat.S_IFMT(status.st_mode) not in (stat.S_IFREG, stat.S_IFLNK, stat.S_IFDIR):
            raise _Unsaved(Omission.NO_FILE)
        self._check_time()
        # Bulk that nobody has named must not push every earlier checkpoint out of the store.
        is_bulk = file.is_unnamed and status.st_size > CHUNK_BYTES
        if is_bulk and self._kept_bytes + status.st_size > self._settings.max_project_bytes * _BULK_SHARE:
            raise _Unsaved(Omission.LARGE_CHECKPOINT)
        for earlier in self._store.versions_of(
            path
        ):  # A large folder is in the checkpoints that name it, and no others.
            if earlier.kind is PathState.SAVED and earlier.stamp == stamp_of(status):
                return earlier._replace(is_ignored=file.is_ignored)
        for _ in range(_READ_ATTEMPTS):
            before = status
            is_settled = _is_settled(before)
            self._check_room_for(before.st_size)
            is_open = stat.S_ISREG(before.st_mode) and (before.st_dev, before.st_ino) in self._open_files
            chunks, size = self._add_content((read_chunks_in_child if is_open else read_chunks)(path, before))
            status = os.lstat(path)
            if stamp_of(status) == stamp_of(before):
                break
        stamp = stamp_of(before) if is_settled else None
        return Version(path, PathState.SAVED, before.st_mode, size, chunks, stamp, before.st_ctime, file.is_ignored)

    def _save_staged(self, path: str, staged: StagedContent) -> None:
        known = self._store.current().staged.get(path)
        blob = staged.blob
        if known and known.kind is PathState.SAVED and (known.stamp, known.mode) == (blob.object_id, blob.mode):
            self._found_staged[path] = known
            return
        version = Version(path, PathState.SAVED, blob.mode, stamp=blob.object_id, is_staged=True)
        try:
            self._check_time()
            if staged.shadow.filtered([os.path.relpath(path, staged.shadow.repository.top)], cached=False):
                raise _Unsaved(Omission.FILTERED)
            self._check_room_for(staged.shadow.blob_size(blob.object_id))
            with contextlib.closing(staged.shadow.blob(blob.object_id)) as pieces:
                chunks, size = self._add_content(rechunked(pieces))
        except _Unsaved as unsaved:
            self._leave_out(version, unsaved.omission)
        except OutOfTime:
            self._leave_out(version, Omission.OUT_OF_TIME)
        except GitError:
            self._leave_out(version, Omission.UNREADABLE)
        else:
            self._found_staged[path] = version._replace(chunks=chunks, size=size)
            self._uncommitted.append(self._found_staged[path])

    def _check_room_for(self, size: int) -> None:
        if size > self._settings.max_file_bytes:
            raise _Unsaved(Omission.LARGE_FILE)
        if self._new_bytes + size > self._settings.max_checkpoint_bytes:
            raise _Unsaved(Omission.LARGE_CHECKPOINT)
        # The journal needs as much again, and a checkpoint must not be what fills the user's disk.
        if 2 * (self._new_bytes + size) + _SPARE_DISK_BYTES > self._free_bytes:
            raise _Unsaved(Omission.DISK_FULL)
        if size > CHUNK_BYTES:  # If this one fails, it must not take the small files with it.
            self._commit()

    def _add_content(self, chunks: Iterable[bytes]) -> tuple[bytes, int]:
        """Return the digests and the size."""
        digests = []
        size = 0
        for chunk in chunks:
            self._check_time()
            digests.append(digest_of(chunk))
            size += len(chunk)
            try:
                is_new = self._store.add_chunk(digests[-1], chunk)
            except sqlite3.OperationalError as error:
                raise self._write_failed() from error
            if is_new:
                self._new_bytes += len(chunk)
                self._uncommitted_bytes += len(chunk)
            if self._uncommitted_bytes >= _BATCH_BYTES:
                self._commit()
            self._read_bytes += len(chunk)
            self._progress(self._read_bytes, self._bytes_to_read)
        return b"".join(digests), size

    def _commit(self) -> None:
        try:
            self._store.commit_chunks()
        except sqlite3.OperationalError as error:
            raise self._write_failed() from error
        self._uncommitted.clear()
        self._uncommitted_bytes = 0

    def _write_failed(self) -> _Unsaved:
        self._store.abandon_chunks()
        for version in self._uncommitted:
            if version.chunks:
                self._leave_out(version, Omission.DISK_FULL)
        self._uncommitted.clear()
        self._free_bytes = 0
        return _Unsaved(Omission.DISK_FULL)

    def _check_time(self) -> None:
        try:
            self._deadline.check()
        except OutOfTime:
            raise _Unsaved(Omission.OUT_OF_TIME) from None

    def _leave_out(self, version: Version, omission: Omission) -> None:
        found = self._found_staged if version.is_staged else self._found
        found[version.path] = version._replace(kind=PathState.LEFT_OUT, chunks=b"", omission=omission)
        self._omissions[version.path] = omission

    def _record(self, checkpoint: Checkpoint) -> Checkpoint:
        """Store only how the Versions that were found differ from the current ones."""
        begun, ended, restamped = [], [], []
        for found, current in zip((self._found, self._found_staged), self._store.current(), strict=True):
            for path, version in found.items():
                known = current.get(path)
                if known is version:
                    continue
                if known is None or _state_of(known) != _state_of(version):
                    begun.append(version)
                    ended += [known] if known else []
                elif known.stamp != version.stamp:
                    restamped.append(known._replace(stamp=version.stamp))
            ended += [current[path] for path in current.keys() - found.keys() if checkpoint.covers(path)]
        options = self._settings.options
        return self._store.add_checkpoint(checkpoint, begun=begun, ended=ended, restamped=restamped, options=options)


def _state_of(version: Version) -> tuple[object, ...]:
    """What two Versions of a path must share to be the same. The content of one that is left out is not known."""
    content = version.stamp if version.kind is PathState.LEFT_OUT else version.chunks
    return version.kind, version.mode, content, version.is_ignored, version.omission


def _is_settled(status: os.stat_result) -> bool:
    """Whether the next change is sure to give the file another stamp. The disk's clock moves in ticks."""
    has_whole_seconds = status.st_ctime_ns % 10**9 == 0
    return time.time() - status.st_ctime > (2.0 if has_whole_seconds else 0.02)
