"""Replacing a file's text whole or not at all."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path


def replace_file(path: Path, text: str, *, before_rename: Callable[[Path], object] | None = None) -> None:
    """An existing file keeps its owner, group and mode, and a link stays a link. Raises OSError.

    `before_rename` gets the finished draft. If it raises, the file stays as it was.
    """
    content = text.encode(errors="backslashreplace")  # which is how JSON writes a lone surrogate
    if path.exists() and not path.is_file():  # A rename would take the place of a device such as /dev/stdout.
        path.write_bytes(content)
        return
    target = Path(os.path.realpath(path))
    is_new = not target.exists()
    draft = target.with_name(f".hookit-{os.urandom(4).hex()}")
    draft.touch(0o666 if is_new else 0o600, exist_ok=False)
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        put_in_place: Callable[[Path, Path], object] = os.replace
        if not is_new:
            shutil.copymode(target, draft)
            try:
                give_to(target.stat(), draft)
            except PermissionError:  # This user cannot make a file with that owner and group.
                if os.access(target, os.W_OK):
                    put_in_place = shutil.copyfile
        if before_rename:
            before_rename(draft)
        put_in_place(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def give_to(owner: os.stat_result, path: Path) -> None:
    """Give a path the owner and group of another."""
    present = path.stat()
    if (owner.st_uid, owner.st_gid) != (present.st_uid, present.st_gid):
        os.chown(path, owner.st_uid, owner.st_gid)
