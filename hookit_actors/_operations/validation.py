"""What can be wrong with a `match`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from hookit_actors._operations.clause import PATH_KEYS, members
from hookit_actors._operations.path_list import TMPDIR
from hookit_actors._pattern.pattern import compile_pattern

KEYS = ("runs", "flags", "args", "text", "reads", "writes", "deletes", "fedBy", "unknown", "result", "unless")
_EVENTS = ("tool_call", "tool_result")
_MAX_UNLESS_DEPTH = 8


class Wording(NamedTuple):
    """How messages quote a user's text, suggest a known word, and name a JSON type."""

    quoted: Callable[[str], str]
    suggestion: Callable[[str, Iterable[str]], str]
    kind_of: Callable[[Any], str]


def match_problems(match: Any, event: str | None, wording: Wording) -> Iterator[str]:
    """Every problem, each worded to follow `match: `. The Event is None if it is itself in doubt."""
    if event is not None and event not in _EVENTS:
        yield f"is only for {' and '.join(_EVENTS)}, not {event}"
    yield from _Validation(event, wording).clauses(match, depth=0)


class _Validation:
    def __init__(self, event: str | None, wording: Wording) -> None:
        self._event = event
        self._quoted, self._suggestion, self._kind_of = wording

    def clauses(self, value: Any, depth: int) -> Iterator[str]:
        clauses = members(value)
        if not clauses:
            yield "is an empty list, and needs at least one clause"
        for number, clause in enumerate(clauses, start=1):
            place = f"clause {number}: " if len(clauses) > 1 else ""
            yield from (place + problem for problem in self._clause(clause, depth))

    def _clause(self, clause: Any, depth: int) -> Iterator[str]:
        if not isinstance(clause, Mapping):
            yield f'a clause is an object such as {{"runs": "git push"}}, not {self._kind_of(clause)}'
        elif not clause:
            yield f"a clause needs at least one of {', '.join(KEYS)}"
        else:
            for key, value in clause.items():
                yield from (f"{self._quoted(key)}: {problem}" for problem in self._key(key, value, depth))

    def _key(self, key: str, value: Any, depth: int) -> Iterator[str]:
        if key not in KEYS:
            yield "is not a key of a clause" + (self._suggestion(key, KEYS) or f", which has {', '.join(KEYS)}")
        elif key == "unless" and depth == _MAX_UNLESS_DEPTH:
            yield f"is nested more than {_MAX_UNLESS_DEPTH} deep"
        elif key == "unless":
            yield from self.clauses(value, depth + 1)
        elif key == "unknown":
            if value is not True:
                yield 'must be true (for the opposite, use "unless": {"unknown": true})'
        elif key in PATH_KEYS and depth:
            yield 'cannot be in "unless"; take paths out of the clause\'s own list with "!"'
        elif key == "result" and self._event == "tool_call":
            yield "is only for tool_result, since a call has no result yet"
        else:
            yield from self._strings(key, members(value))

    def _strings(self, key: str, values: tuple[Any, ...]) -> Iterator[str]:
        if not values:
            yield "is an empty list, and needs at least one value"
        for value in values:
            if not isinstance(value, str):
                yield f"takes a string or a list of strings, not {self._kind_of(value)}"
            elif problem := _string_problem(key, value):
                yield f"{self._quoted(value)} {problem}"
        if key in PATH_KEYS and values and all(isinstance(value, str) and value.startswith("!") for value in values):
            yield 'only takes paths out, so it selects none; put an entry such as "/**" first'


def _string_problem(key: str, value: str) -> str | None:
    if key in ("text", "result"):
        try:
            compile_pattern(value)
        except ValueError as error:
            return f"is not a JavaScript regular expression: {error}"
        return None
    if key == "args":
        return None
    words = value.split()
    if not words or value == "!":
        return "is empty"
    if key == "flags":
        are_options = all(word.startswith("-") and word != "-" for word in words)
        return None if are_options else 'is not an option: each starts with "-", and a value follows "="'
    if key in PATH_KEYS:
        start = value.removeprefix("!").partition("/")[0]
        is_unknown_start = start.startswith(("~", "$")) and start not in ("~", TMPDIR) and "/" in value
        return (
            f'cannot start there: an entry starts at "/", "~", "{TMPDIR}" or the project' if is_unknown_start else None
        )
    if "/" in words[0]:
        return "has a path, but a program is known by its last name alone"
    if any(word.startswith("-") for word in words):
        return 'has an option, which belongs in "flags"'
    return None
