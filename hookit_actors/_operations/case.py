"""Volumes that ignore case, as those of a Mac do by default. There `.Env` is `.env`, and `RM` is `rm`."""

import functools
import os
import unicodedata


def folded(text: str) -> str:
    """Return the one spelling of all the names that such a volume takes for the same."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.casefold())


@functools.cache
def system_ignores_case() -> bool:
    """Whether the volume with the system's programs ignores case."""
    return os.path.exists("/BIN/SH")


def program_as_found(name: str) -> str:
    """Return a program's name in lower case, if any other spelling would run the same program."""
    return folded(name) if system_ignores_case() else name
