"""Putting other people's text into our messages."""

import difflib
import re
from collections.abc import Iterable

# Control codes, surrogates, and the characters that are invisible or reorder what follows.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\xad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)


def printable(text: object) -> str:
    """One line that a terminal or a log shows as it is."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def quoted(text: str, limit: int = 80) -> str:
    return f'"{printable(text[:limit])}{"…" if len(text) > limit else ""}"'


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence's ending that names the nearest known word, or nothing."""
    by_lower_case = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word[:200].lower(), by_lower_case, n=1)
    return f"; did you mean {quoted(by_lower_case[close[0]])}?" if close else ""
