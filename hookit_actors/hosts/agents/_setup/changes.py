"""A change to one of an agent's files, worked out before anything is written."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import attrs

from hookit_actors import HookitError
from hookit_actors._catalog.files import is_missing
from hookit_actors._catalog.replacing import give_to, replace_file
from hookit_actors._model.text import printable

ETC = Path("/etc")


class CannotEdit(HookitError):
    """The file is left alone. `by_hand` is what the user can put in it instead."""

    def __init__(self, path: Path, why: str, *, by_hand: str | None = None) -> None:
        super().__init__(f"{printable(path)} {why}, so it is left alone.")
        self.by_hand = by_hand


def read_file(path: Path) -> str | None:
    """Exactly as it is, with any byte-order mark and CRLF. None if there is none."""
    if is_missing(path):
        return None
    if not path.is_file():
        raise CannotEdit(path, "is not a regular file")
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise CannotEdit(path, "is not UTF-8") from None
    except OSError as error:
        raise CannotEdit(path, f"cannot be read ({error.strerror})") from None


@attrs.frozen
class FileChange:
    """None stands for no file."""

    path: Path
    before: str | None
    after: str | None

    @property
    def alters(self) -> bool:
        return self.before != self.after

    def check_writable(self, *, by_hand: str | None = None) -> None:
        target = Path(os.path.realpath(self.path))
        folder = next(parent for parent in target.parents if parent.exists())
        needed = [folder] if self.before is None else [folder, target]
        if self.alters and not all(os.access(path, os.W_OK) for path in needed):
            raise CannotEdit(self.path, "cannot be written by this user", by_hand=by_hand)

    def apply(self, *, for_everyone: bool = False) -> None:
        """`for_everyone` lets all users read a new file. Their agents would skip one that they cannot read."""
        try:
            if self.after is None:
                self._delete()
            else:
                self._write(self.after, for_everyone=for_everyone)
        except OSError as error:
            raise CannotEdit(self.path, f"cannot be written ({error.strerror})") from None

    def _write(self, text: str, *, for_everyone: bool) -> None:
        new_folders = [folder for folder in reversed(self.path.parents) if is_missing(folder)]
        for folder in new_folders:
            folder.mkdir(exist_ok=True)
            _set_new_permissions(folder, 0o755 if for_everyone else None)

        def finish(draft: Path) -> None:
            if self.before is None:
                _set_new_permissions(draft, 0o644 if for_everyone else None)
            self._check_unchanged()

        replace_file(self.path, text, before_rename=finish)

    def _check_unchanged(self) -> None:
        """Agents write their settings too, and take no lock, so this comes as late as it can."""
        if read_file(self.path) != self.before:
            raise CannotEdit(self.path, "has changed meanwhile")

    def _delete(self) -> None:
        self._check_unchanged()
        self.path.unlink()
        # The folders that held only this file go too. One that a variable names elsewhere may have to exist.
        with contextlib.suppress(OSError):
            for folder in self.path.parents:
                if Path.home() in folder.parents or ETC in folder.parents:
                    folder.rmdir()


def _set_new_permissions(path: Path, mode_for_everyone: int | None) -> None:
    if mode_for_everyone:
        path.chmod(mode_for_everyone)
    elif os.geteuid() == 0:  # Root sets a user up in a Dockerfile, or under `sudo -E`.
        give_to(path.parent.stat(), path)


@contextlib.contextmanager
def keeping_owner(path: Path) -> Iterator[None]:
    """For a file that an agent writes at our request. A new one gets its folder's owner."""
    owner = (path if path.exists() else path.parent).stat() if path.parent.exists() else None
    try:
        yield
    finally:
        if owner:
            with contextlib.suppress(OSError):  # There is no such file, or only root could give it away.
                give_to(owner, path)


def own_file(path: Path, text: str | None, *, mark: str) -> FileChange:
    """Write or remove a file that is wholly ours. One that lacks the mark is someone else's."""
    before = read_file(path)
    if before is not None and mark not in before:
        if text is None:
            return FileChange(path, before, before)
        raise CannotEdit(path, "was not written by `hookit setup`")
    change = FileChange(path, before, text)
    change.check_writable(by_hand=text)
    return change
