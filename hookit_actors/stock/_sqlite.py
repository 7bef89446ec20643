"""Making sense of SQLite's errors."""

import json


def is_damage(error: BaseException) -> bool:
    return isinstance(error, json.JSONDecodeError) or _name_of(error).startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def cause_of(error: Exception, *, expected: str) -> str:
    """For the user. `expected` is what the file should be, such as "history"."""
    if is_damage(error):
        return f"it is damaged, or is no {expected}"
    if _name_of(error).startswith("SQLITE_IOERR"):  # SQLite often has no better word for a full disk.
        return "the disk is full or failing"
    return getattr(error, "strerror", None) or str(error)


def _name_of(error: BaseException) -> str:
    return getattr(error, "sqlite_errorname", "")
