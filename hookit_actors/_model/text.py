"""Putting other people's text into our messages."""

import difflib
import re
from collections.abc import Collection, Iterable

# Control codes, surrogates, and the characters that are invisible or reorder what follows.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\xad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)

_LONGEST_SUGGESTED = 200
_MOST_COMPARED = 10_000


def printable(text: object) -> str:
    """One line that a terminal or a log shows as it is."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def shortened(text: str, limit: int = 200) -> str:
    """For a name that many messages repeat, so that they do not grow with its length."""
    return printable(text[:limit]) + ("…" if len(text) > limit else "")


def quoted(text: str, limit: int = 80) -> str:
    return f'"{shortened(text, limit)}"'


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence's ending that names the nearest known word, or nothing."""
    by_lower_case = {name.lower(): name for name in known if len(name) <= _LONGEST_SUGGESTED}
    close = difflib.get_close_matches(word[:_LONGEST_SUGGESTED].lower(), by_lower_case, n=1)
    return f"; did you mean {quoted(by_lower_case[close[0]])}?" if close else ""


class Suggester:
    """Suggestions for any number of words. It stops giving them after a fixed amount of work."""

    def __init__(self, known: Collection[str]) -> None:
        self._known = known
        self._compared = 0

    def suggestion(self, word: str) -> str:
        if self._compared >= _MOST_COMPARED:
            return ""
        self._compared += len(self._known)
        return suggestion(word, self._known)
