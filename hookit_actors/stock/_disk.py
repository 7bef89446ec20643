"""Asking what is at a path, where a wrong "nothing" would lose work.

`os.path.exists` and its kin answer False when the disk fails. These raise OSError then.
"""

import errno
import os
import stat

_OUT_OF_REACH = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG, errno.EACCES, errno.EPERM)


def exists(path: str | os.PathLike[str]) -> bool:
    """A link counts, wherever it leads."""
    return status_at(path, follow_symlinks=False) is not None


def is_file(path: str) -> bool:
    status = status_at(path)
    return status is not None and stat.S_ISREG(status.st_mode)


def is_folder(path: str, *, follow_symlinks: bool = True) -> bool:
    status = status_at(path, follow_symlinks=follow_symlinks)
    return status is not None and stat.S_ISDIR(status.st_mode)


def status_at(path: str | os.PathLike[str], *, follow_symlinks: bool = True) -> os.stat_result | None:
    """None if there is nothing that this user could reach."""
    try:
        return os.stat(path, follow_symlinks=follow_symlinks)
    except ValueError:  # No file can have that name.
        return None
    except OSError as error:
        if error.errno in _OUT_OF_REACH:
            return None
        raise
