"""Globs. None of them backtracks: the cost is at most the glob's length times the text's."""

import fnmatch
import functools
import re
from collections.abc import Iterable

_WILDCARD = re.compile(r"[*?[]")
_PATH_TOKEN = re.compile(r"(?<![^/])\*\*/|\*\*+|\*|\?|\[!?\]?[^\]]*\]|[^*?[]+|\[")


def has_wildcard(text: str) -> bool:
    return _WILDCARD.search(text) is not None


def escaped(text: str) -> str:
    """A glob that matches just this text."""
    return _WILDCARD.sub(r"[\g<0>]", text)


class TextGlobs:
    """Some globs in which `*` is any text."""

    def __init__(self, globs: Iterable[str]) -> None:
        globs = list(globs)
        self._wild = [glob for glob in globs if has_wildcard(glob)]
        self._literals = frozenset(globs).difference(self._wild)
        self.matches_all = "*" in globs

    @functools.cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile("|".join(map(fnmatch.translate, self._wild)))

    def matches(self, text: str) -> bool:
        """Whether any of them matches the whole text."""
        if self.matches_all or text in self._literals:
            return True
        return bool(self._wild) and self._regex.match(text) is not None


class PathGlob:
    """A glob for a relative path, in which `*` stays within one name and `**` crosses folders."""

    def __init__(self, glob: str) -> None:
        self._tokens: list[str] = _PATH_TOKEN.findall(glob)
        literals = [token for token in self._tokens if not has_wildcard(token)]
        self._needle = max(literals, key=len, default="")

    def matches(self, path: str) -> bool:
        if self._needle not in path:
            return False
        if self._tokens == ["**"]:
            return True
        positions = [0]
        for token in self._tokens:
            positions = _advance(token, path, positions)
            if not positions:
                return False
        return positions[-1] == len(path)


def _advance(token: str, path: str, starts: list[int]) -> list[int]:
    """Every position at which the token can end, in order, if it begins at one of `starts`."""
    if token == "**/":
        after_slashes = [index + 1 for index in range(starts[0], len(path)) if path[index] == "/"]
        return sorted({*starts, *after_slashes})
    if token.startswith("**"):
        return list(range(starts[0], len(path) + 1))
    if token == "*":
        ends: list[int] = []
        for start in starts:
            if not ends or start > ends[-1]:
                slash = path.find("/", start)
                ends.extend(range(start, (len(path) if slash < 0 else slash) + 1))
        return ends
    if has_wildcard(token):
        in_names = [start for start in starts if start < len(path) and path[start] != "/"]
        return [start + 1 for start in in_names if fnmatch.fnmatchcase(path[start], token)]
    return [start + len(token) for start in starts if path.startswith(token, start)]
