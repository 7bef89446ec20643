"""Which paths a `find` command may act on, by the disk as it is now.

A test that we do not follow, such as `-mtime`, may come out either way. So each part of the expression gives the set of
results that it can have for a path.
"""

import fnmatch
import functools
import glob
import os
import re
from collections import deque
from collections.abc import Collection, Iterator
from typing import NamedTuple

from hookit_actors import Operation
from hookit_actors.stock import _disk
from hookit_actors.stock._checkpoints.settings import NameList
from hookit_actors.stock._deadline import Deadline
from hookit_actors.stock._paths import is_inside, is_real_folder

_EITHER = frozenset({True, False})
COMMANDS = ("-exec", "-execdir", "-ok", "-okdir")
PRINTS = ("-print", "-print0", "-printf")
_SETTINGS = ("-maxdepth", "-mindepth", "-depth", "-d", "-xdev", "-mount", "-regextype", "-H", "-L", "-P", "-E")
_UNREADABLE_GLOB = re.compile(r"\$[\w{(]|[`\\…]|\[:")
_REGEX_GROUP = re.compile(r"\(([^()]*)\)(?![?*+{])")
_REGEX_ATOM = re.compile(r"(?P<atom>\[\^?[^]]+\]|\\.|\([^()]*\)|[^$^])(?P<repeat>(?:\\?[?*+]|\\?\{[\d,]*\\?\})*)")
_MOST_ALTERNATIVES = 64


class _Test(NamedTuple):
    """A test or an action."""

    name: str
    value: str


class _Join(NamedTuple):
    """`-a` or `-o`. Each part is tried only while those before it give `goes_on_if`."""

    parts: "list[_Node]"
    goes_on_if: bool


class _Not(NamedTuple):
    part: "_Node"


_Node = _Test | _Join | _Not


def selected_by(
    find: Operation, actions: Collection[str], roots: list[str], skip: NameList, deadline: Deadline
) -> Iterator[str]:
    """The files in the roots that may reach one of these actions. A folder stands for all in it. Raises OutOfTime."""
    tests = [_Test(name, value or "") for name, value in find.options]
    expression = _alternatives(deque(test for test in tests if test.name not in _SETTINGS))
    if not any(test.name in ("-delete", *COMMANDS, *PRINTS) for test in tests):
        expression = _Join([expression, _Test("-print", "")], goes_on_if=True)
    depths = {test.name: int(test.value) for test in tests if test.name.endswith("depth") and test.value.isdecimal()}
    heeds_prune = not any(test.name in ("-delete", "-depth", "-d") for test in tests)
    starts = [start for operand in find.operands or ["."] for start in paths_of(operand, find.folder)]
    waiting = [(start, 0) for start in starts]
    while waiting:
        deadline.check()
        spelled, depth = waiting.pop()
        visit = _Visit(spelled, os.path.normpath(os.path.join(find.folder, spelled)))
        if depth >= depths.get("-mindepth", 0):
            visit.run(expression, is_sure=True)
        done = visit.actions.intersection(actions)
        if done - {"-delete"} or (done and not visit.is_folder):  # `-delete` takes a folder only once it is empty.
            yield visit.path
        elif visit.is_folder and depth != depths.get("-maxdepth") and not (visit.is_pruned and heeds_prune):
            waiting += [(os.path.join(spelled, name), depth + 1) for name in _names_in(visit.path, roots, skip)]


def paths_of(word: str, folder: str) -> list[str]:
    """The existing paths that a word names, as the shell would spell them."""
    if "\0" in word:
        return []
    return [word] if _disk.exists(os.path.join(folder, word)) else glob.glob(word, root_dir=folder)


def _names_in(folder: str, roots: list[str], skip: NameList) -> list[str]:
    """Less what no checkpoint would hold."""
    real = os.path.realpath(folder)
    name = os.path.basename(real)
    if not any(is_inside(real, root) or is_inside(root, real) for root in roots):
        return []
    if real not in roots and (name == ".git" or skip.has(name, is_folder=True)):
        return []
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _alternatives(words: deque[_Test]) -> _Node:
    """Read up to a closing parenthesis, or to the end."""
    groups: list[list[_Node]] = [[]]
    while words and (word := words.popleft()).name != ")":
        if word.name in ("-o", "-or", ","):
            groups.append([])
        elif word.name not in ("-a", "-and"):
            groups[-1].append(_operand(word, words))
    return _Join([_Join(group, goes_on_if=True) for group in groups], goes_on_if=False)


def _operand(word: _Test, words: deque[_Test]) -> _Node:
    if word.name in ("!", "-not") and words:
        return _Not(_operand(words.popleft(), words))
    return _alternatives(words) if word.name == "(" else word


class _Visit:
    """What the expression may do with one path."""

    def __init__(self, spelled: str, path: str) -> None:
        self.path = path
        self.is_folder = is_real_folder(path)
        self.actions: set[str] = set()
        self.is_pruned = False
        self._spelled = spelled

    def run(self, node: _Node, *, is_sure: bool) -> frozenset[bool]:
        """Return the results that it can have. `is_sure` says that it is reached for certain."""
        match node:
            case _Not(part):
                return frozenset(not result for result in self.run(part, is_sure=is_sure))
            case _Join(parts, goes_on_if):
                results = frozenset({goes_on_if})
                for part in parts:
                    if goes_on_if in results:
                        ended = results - {goes_on_if}
                        results = ended | self.run(part, is_sure=is_sure and not ended)
                return results
            case _Test():
                self.actions.add(node.name)
                self.is_pruned |= is_sure and node.name == "-prune"
                result = self._result_of(node)
                return _EITHER if result is None else frozenset({result})

    def _result_of(self, test: _Test) -> bool | None:
        match test:
            case "-name" | "-iname" as name, pattern:
                return _matches(os.path.basename(self._spelled.rstrip("/")), pattern, ignores_case=name == "-iname")
            case "-path" | "-wholename" | "-ipath" as name, pattern:
                return _matches(self._spelled, pattern, ignores_case=name == "-ipath")
            case "-regex" | "-iregex", pattern:
                results = (_matches(self._spelled, each, ignores_case=True) for each in _globs_around(pattern))
                return False if all(result is False for result in results) else None
            case "-type", "d":
                return self.is_folder
            case "-type", "f" | "l" as letter:
                return not self.is_folder and os.path.islink(self.path) == (letter == "l")
            case "-empty", _:
                return _is_empty(self.path)
            case name, _ if name in ("-prune", "-delete", *PRINTS):
                return True
        return None


def _is_empty(path: str) -> bool | None:
    try:
        return not os.listdir(path) if is_real_folder(path) else os.lstat(path).st_size == 0
    except OSError:
        return None


def _matches(text: str, pattern: str, *, ignores_case: bool) -> bool | None:
    if _UNREADABLE_GLOB.search(pattern):
        return None
    pattern = pattern.replace("[^", "[!")
    return fnmatch.fnmatchcase(text.lower(), pattern.lower()) if ignores_case else fnmatch.fnmatchcase(text, pattern)


@functools.lru_cache(maxsize=64)
def _globs_around(regex: str) -> list[str]:
    """Globs that match at least what a regular expression does, in any of the dialects of `find`."""
    waiting = [re.sub(r"\\([()|])", r"\1", regex)]
    globs: list[str] = []
    while waiting:
        if len(waiting) + len(globs) > _MOST_ALTERNATIVES:
            return ["*"]
        each = waiting.pop()
        if group := _REGEX_GROUP.search(each):
            waiting += [each[: group.start()] + choice + each[group.end() :] for choice in group[1].split("|")]
        else:
            globs += "".join(map(_glob_for, _REGEX_ATOM.finditer(each))).split("|")
    return globs


def _glob_for(piece: re.Match[str]) -> str:
    atom = piece["atom"]
    is_class = atom.startswith("\\") and atom[1:].isalnum()  # such as `\w`
    if piece["repeat"] or is_class or atom[0] in "()":
        return "*"
    if atom.startswith("\\"):
        return glob.escape(atom[1:])
    return "?" if atom == "." else atom
