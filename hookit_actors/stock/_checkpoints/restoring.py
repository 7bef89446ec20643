"""Carrying out an UndoPlan.

Everything that it replaces or removes is saved first, and each file is swapped in by one rename. So wherever it is
killed, each path has its old content or its new, both are in the store, and running it again finishes the work.
"""

import contextlib
import errno
import os
import stat
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from hookit_actors.stock import _disk
from hookit_actors.stock._checkpoints.comparing import FileDifference, GitView
from hookit_actors.stock._checkpoints.content import read_chunks
from hookit_actors.stock._checkpoints.location import folder_name
from hookit_actors.stock._checkpoints.planning import UndoPlan
from hookit_actors.stock._checkpoints.private_folders import no_longer_kept_out
from hookit_actors.stock._checkpoints.records import Checkpoint, Undo, Version, stamp_of
from hookit_actors.stock._checkpoints.saving import Progress, Saver
from hookit_actors.stock._checkpoints.scanning import Scan
from hookit_actors.stock._checkpoints.settings import UNDO_TEMPORARY_PREFIX, Settings
from hookit_actors.stock._checkpoints.store import CheckpointStore, StoreError
from hookit_actors.stock._deadline import Deadline
from hookit_actors.stock._git.program import GitError
from hookit_actors.stock._paths import is_reached_through_no_link, is_real_folder

# O_PATH needs no permission to list the folder. macOS lacks it.
_FOLDER_FLAGS = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW


class EarlierFile(NamedTuple):
    """A file as it was."""

    mode: int
    chunks: Iterator[bytes]
    is_exact_mode: bool  # Git knows only the executable bit, so the umask decides the rest.


class EarlierFiles:
    """Gives the earlier content of a plan's files, from the store or from git, which exports them to `scratch`."""

    def __init__(self, plan: UndoPlan, store: CheckpointStore, scratch: Path) -> None:
        self._store = store
        self._scratch = scratch
        self._committed: dict[GitView, list[str]] = defaultdict(list)
        for difference in plan.restores:
            if isinstance(difference.source, GitView):
                self._committed[difference.source].append(difference.source.relative(difference.path))
        self._exports: dict[GitView, str] = {}

    def of(self, difference: FileDifference) -> EarlierFile:
        """Raises StoreError or GitError, also while the chunks are read."""
        source = difference.source
        if isinstance(source, Version):
            return EarlierFile(source.mode, self._store.content(source), is_exact_mode=not source.is_staged)
        exported = os.path.join(self._export(source), source.relative(difference.path))
        if not _disk.exists(exported):
            raise GitError("git cannot give its content")
        status = os.lstat(exported)
        return EarlierFile(status.st_mode, read_chunks(exported, status), is_exact_mode=False)

    def _export(self, view: GitView) -> str:
        if view not in self._exports:
            folder = self._exports[view] = tempfile.mkdtemp(dir=self._scratch)
            try:
                view.shadow.export(self._committed[view], Path(folder))
            except GitError:  # It may have left half a file, so each is tried by itself.
                for path in self._committed[view]:
                    Path(folder, path).unlink(missing_ok=True)
                    try:
                        view.shadow.export([path], Path(folder))
                    except GitError:
                        Path(folder, path).unlink(missing_ok=True)
        return self._exports[view]


class Restorer:
    """Call `save` and then `restore`, inside one `store.writing`."""

    def __init__(self, plan: UndoPlan, store: CheckpointStore, contents: EarlierFiles) -> None:
        self.failures: dict[str, str] = {}
        """Why each path that is not done is not."""
        self._plan = plan
        self._store = store
        self._contents = contents
        self._private_folders = plan.checkpoint.private_folders
        self._stamps: dict[str, str | None] = {}

    def save(self, undo: Undo, progress: Progress) -> Checkpoint:
        """Take a checkpoint of every path that the plan touches, committed or not."""
        paths = [*self._plan.removals, *(each.path for each in self._plan.restores)]
        scan = Scan()
        for path in paths:
            self._stamps[path] = _stamp_at(path) if is_reached_through_no_link(os.path.dirname(path)) else None
            (scan.absent if self._stamps[path] is None else scan.files).append(path)
        checkpoint = Checkpoint(scope=frozenset(paths), roots=self._plan.checkpoint.roots, undo=undo)
        saver = Saver(self._store, Settings.of(self._store.options()), Deadline(), progress)
        saved = saver.save(checkpoint, scan, named=checkpoint.scope)
        for path, omission in saved.omissions.items():
            self.failures[path] = (
                f"what is there now could not be saved first: {omission.explanation or 'it is no file'}"
            )
        return saved.checkpoint

    def restore(self, progress: Callable[[int], object]) -> None:
        """`progress` is told how many paths are done."""
        for done, path in enumerate(self._plan.removals):
            progress(done)
            with self._noting_failure(path):
                self._remove(path)
        # A nested repository counts as one from the moment that it has its HEAD.
        restores = sorted(self._plan.restores, key=lambda each: each.path.endswith("/.git/HEAD"))
        for done, difference in enumerate(restores, len(self._plan.removals)):
            progress(done)
            with self._noting_failure(difference.path):
                self._put_back(difference)

    @contextlib.contextmanager
    def _noting_failure(self, path: str) -> Iterator[None]:
        try:
            yield
        except (OSError, StoreError, GitError) as error:
            self.failures[path] = getattr(error, "strerror", None) or str(error)

    def _remove(self, path: str) -> None:
        if path not in self.failures and self._stamps[path] is not None:
            with _opened_folder(os.path.dirname(path), self._private_folders) as folder:
                self._check_unchanged(path, folder)
                os.unlink(os.path.basename(path), dir_fd=folder)

    def _put_back(self, difference: FileDifference) -> None:
        path = difference.path
        if path in self.failures:
            return
        content = self._contents.of(difference)
        if stat.S_ISDIR(content.mode):
            with _opened_folder(path, self._private_folders):
                return
        name = os.path.basename(path)
        temporary = UNDO_TEMPORARY_PREFIX + folder_name(name)[-16:]  # The next undo reuses it, if this one is killed.
        with _opened_folder(os.path.dirname(path), self._private_folders) as folder:
            try:
                _remove_if_there(temporary, folder)
                permissions = _permissions_for(path, content) & ~no_longer_kept_out(path, self._private_folders)
                _write(temporary, folder, content, permissions)
                _give_back(temporary, folder, in_place_of=name)
                if is_real_folder(path):
                    _remove_empty_folders(name, folder)
                self._check_unchanged(path, folder)
                os.rename(temporary, name, src_dir_fd=folder, dst_dir_fd=folder)
            finally:
                _remove_if_there(temporary, folder)

    def _check_unchanged(self, path: str, folder: int) -> None:
        if _stamp_at(os.path.basename(path), folder) not in (self._stamps[path], None):
            raise OSError(errno.EBUSY, "it changed just now, after it was saved")


def _stamp_at(path: str, folder: int | None = None) -> str | None:
    """None if there is no file or link."""
    try:
        status = os.lstat(path, dir_fd=folder)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return "unreadable"
    return None if stat.S_ISDIR(status.st_mode) else stamp_of(status)


@contextlib.contextmanager
def _opened_folder(path: str, private_folders: Mapping[str, int]) -> Iterator[int]:
    """Open it one name at a time, so that no link is followed. What is missing is made."""
    descriptor = os.open("/", _FOLDER_FLAGS)
    try:
        reached = ""
        for name in Path(path).parts[1:]:
            reached += f"/{name}"
            try:
                inner = os.open(name, _FOLDER_FLAGS, dir_fd=descriptor)
            except FileNotFoundError:
                os.mkdir(name, private_folders.get(reached, 0o777) | stat.S_IRWXU, dir_fd=descriptor)
                _give_back(name, descriptor)
                inner = os.open(name, _FOLDER_FLAGS, dir_fd=descriptor)
            os.close(descriptor)
            descriptor = inner
        yield descriptor
    finally:
        os.close(descriptor)


def _permissions_for(path: str, content: EarlierFile) -> int:
    """A file from git, which keeps no permissions, is open to no more users than the one that it replaces."""
    if content.is_exact_mode:
        return content.mode & 0o777
    as_checked_out = 0o777 if content.mode & stat.S_IXUSR else 0o666
    replaced = _disk.status_at(path, follow_symlinks=False)
    if replaced is None or not stat.S_ISREG(replaced.st_mode):
        return as_checked_out
    for readable, others in ((stat.S_IRGRP, stat.S_IRWXG), (stat.S_IROTH, stat.S_IRWXO)):
        if not replaced.st_mode & readable:
            as_checked_out &= ~others
    return as_checked_out


def _write(name: str, folder: int, content: EarlierFile, permissions: int) -> None:
    if stat.S_ISLNK(content.mode):
        os.symlink(b"".join(content.chunks), name, dir_fd=folder)
        return
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    with open(os.open(name, flags, permissions, dir_fd=folder), "wb") as file:
        file.writelines(content.chunks)
        if content.is_exact_mode:
            os.fchmod(file.fileno(), permissions)  # whatever the umask


def _give_back(name: str, folder: int, *, in_place_of: str = "") -> None:
    """What root makes goes to the owner of the file that it replaces, or else of its folder.

    No owner is stored, so a deleted file or folder that not everyone could read stays root's.
    """
    if os.geteuid() != 0:
        return
    with contextlib.suppress(OSError):  # Some volumes have no owners, and the content matters more.
        if _stamp_at(in_place_of, folder):
            owner = os.lstat(in_place_of, dir_fd=folder)
        elif os.lstat(name, dir_fd=folder).st_mode & stat.S_IROTH:
            owner = os.fstat(folder)
        else:
            return
        os.chown(name, owner.st_uid, owner.st_gid, dir_fd=folder, follow_symlinks=False)


def _remove_if_there(name: str, folder: int) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(name, dir_fd=folder)


def _remove_empty_folders(name: str, parent: int) -> None:
    """Raises OSError if a file is anywhere inside."""
    for _, folders, _, descriptor in os.fwalk(name, topdown=False, dir_fd=parent):
        for each in folders:
            os.rmdir(each, dir_fd=descriptor)
    os.rmdir(name, dir_fd=parent)
