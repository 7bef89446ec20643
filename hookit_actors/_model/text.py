"""Putting other people's text into our messages."""

import heapq
import re
from collections.abc import Collection, Iterable

# Control codes, surrogates, and the characters that are invisible or reorder what follows.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\xad\u061c\u200b-\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)

_LONGEST_SUGGESTED = 200
_MOST_COMPARED = 20
_MOST_SUGGESTIONS = 10


def printable(text: object) -> str:
    """One line that a terminal or a log shows as it is."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def cut(text: str, limit: int) -> str:
    """The first `limit` characters, and then `…` if there were more."""
    return f"{text[:limit]}…" if len(text) > limit else text


def shortened(text: str, limit: int = 200) -> str:
    """For a name that many messages repeat, so that they do not grow with its length."""
    return printable(cut(text, limit))


def quoted(text: str, limit: int = 80) -> str:
    return f'"{shortened(text, limit)}"'


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence's ending that names the nearest known word, or nothing."""
    import difflib  # only a mistake needs it

    by_lower_case = {name.lower(): name for name in known if len(name) <= _LONGEST_SUGGESTED}
    wanted = word[:_LONGEST_SUGGESTED].lower()
    close = difflib.get_close_matches(wanted, _likeliest(wanted, by_lower_case), n=1)
    return f"; did you mean {quoted(by_lower_case[close[0]])}?" if close else ""


def _likeliest(word: str, names: Collection[str]) -> Collection[str]:
    """The few names that share most pieces with the word. `difflib` is too slow to compare it with thousands."""
    if len(names) <= _MOST_COMPARED:
        return names
    pieces = {word[start : start + 3] for start in range(len(word))}

    def likeness(name: str) -> tuple[int, int]:
        return sum(piece in name for piece in pieces), -abs(len(name) - len(word))

    return heapq.nlargest(_MOST_COMPARED, names, key=likeness)


class Suggester:
    """Suggestions for the first few of any number of words, since each one reads all the known names."""

    def __init__(self, known: Collection[str]) -> None:
        self._known = known
        self._given = 0

    def suggestion(self, word: str) -> str:
        if self._given == _MOST_SUGGESTIONS:
            return ""
        self._given += 1
        return suggestion(word, self._known)
