"""What can be wrong with a `match`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, assert_never

from hookit_actors._operations.clause import KEYS, Syntax, members
from hookit_actors._operations.hosts import host_glob_problem
from hookit_actors._operations.path_list import TMPDIR
from hookit_actors._pattern.pattern import compile_pattern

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


def path_list_problems(paths: Any, wording: Wording) -> Iterator[str]:
    """Every problem of a path list that stands outside a clause, as that of `except` does."""
    yield from _Validation(None, wording).strings(Syntax.PATHS, members(paths))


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

    def _key(self, name: str, value: Any, depth: int) -> Iterator[str]:
        key = KEYS.get(name)
        if key is None:
            yield "is not a key of a clause" + (self._suggestion(name, KEYS) or f", which has {', '.join(KEYS)}")
        elif depth and not key.can_exempt:
            yield f'cannot be in "unless"; take {key.syntax.name.lower()} out of the clause\'s own list with "!"'
        elif key.needs_result and self._event == "tool_call":
            yield "is only for tool_result, since a call has no result yet"
        elif key.syntax is Syntax.CLAUSES and depth == _MAX_UNLESS_DEPTH:
            yield f"is nested more than {_MAX_UNLESS_DEPTH} deep"
        elif key.syntax is Syntax.CLAUSES:
            yield from self.clauses(value, depth + 1)
        elif key.syntax is Syntax.TRUE:
            if value is not True:
                yield f'must be true (for the opposite, use "unless": {{"{name}": true}})'
        else:
            yield from self.strings(key.syntax, members(value))

    def strings(self, syntax: Syntax, values: tuple[Any, ...]) -> Iterator[str]:
        if not values:
            yield "is an empty list, and needs at least one value"
        for value in values:
            if not isinstance(value, str):
                yield f"takes a string or a list of strings, not {self._kind_of(value)}"
            elif problem := _string_problem(syntax, value):
                yield f"{self._quoted(value)} {problem}"
        only_takes_out = values and all(isinstance(value, str) and value.startswith("!") for value in values)
        if only_takes_out and syntax is Syntax.PATHS:
            yield 'only takes paths out, so it selects none; put an entry such as "/**" first'
        elif only_takes_out and syntax is Syntax.HOSTS:
            yield 'only takes hosts out, so it selects none; put the entry "*" first'


def _string_problem(syntax: Syntax, value: str) -> str | None:
    match syntax:
        case Syntax.GLOBS | Syntax.TRUE | Syntax.CLAUSES:
            return None
        case Syntax.PATTERNS:
            return _pattern_problem(value)
        case _ if not value.strip() or value == "!":
            return "is empty"
        case Syntax.COMMANDS:
            return _command_problem(value)
        case Syntax.OPTIONS:
            return _option_problem(value)
        case Syntax.PATHS:
            return _path_problem(value)
        case Syntax.HOSTS:
            return host_glob_problem(value)
        case _:
            assert_never(syntax)


def _pattern_problem(value: str) -> str | None:
    try:
        compile_pattern(value)
    except ValueError as error:
        return f"is not a JavaScript regular expression: {error}"
    return None


def _command_problem(value: str) -> str | None:
    words = value.split()
    if "/" in words[0]:
        return "has a path, but a program is known by its last name alone"
    if any(word.startswith("-") for word in words):
        return 'has an option, which belongs in "flags"'
    return None


def _option_problem(value: str) -> str | None:
    if all(word.startswith("-") and word != "-" for word in value.split()):
        return None
    return 'is not an option: each starts with "-", and a value follows "="'


def _path_problem(value: str) -> str | None:
    start, slash, _ = value.removeprefix("!").partition("/")
    if slash and start.startswith(("~", "$")) and start not in ("~", TMPDIR):
        return f'cannot start there: an entry starts at "/", "~", "{TMPDIR}" or the project'
    return None
