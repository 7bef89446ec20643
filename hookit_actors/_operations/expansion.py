"""Expanding a word as bash would, as far as that can be known without running anything."""

import posixpath
import re

from hookit_actors._operations.bash import expand_braces
from hookit_actors._operations.bash.tree import (
    CommandSubstitution,
    Parameter,
    Part,
    ProcessSubstitution,
    SimpleCommand,
    Text,
    Word,
)
from hookit_actors._operations.budget import ReadingBudget
from hookit_actors._operations.globs import escaped
from hookit_actors._operations.operation import UNKNOWN
from hookit_actors._operations.shell import ShellState, Value, joined, literal, unknown

_SPECIAL = re.compile(r"[*?[{~(]")
_WILDCARD = re.compile(r"[*?[]|[@+!]\(")
_TILDE = re.compile(r"(\w+=)?~([\w.+-]*)(?=/|\Z)")
_BLANKS = re.compile(r"[ \t\n]+")
_DEFAULTING = (":-", "-", ":=", "=")
_PASSING = ("", ":?", "?")

# An expanded word is a list of pieces. None stands between the pieces that end up in different words.
_Pieces = list[Value | None]


def plain_text(word: Word) -> str | None:
    """The text of a word that has nothing to expand, as most have not. None for any other."""
    first = word.parts[0] if len(word.parts) == 1 else None
    if isinstance(first, Text) and (first.quoted or not _SPECIAL.search(first.text)):
        return first.text
    return None


def expand(word: Word, shell: ShellState, budget: ReadingBudget) -> list[Value]:
    """The words that a command gets for this one."""
    alternatives = expand_braces(word, max_words=budget.words_left, max_characters=budget.characters_left)
    if alternatives is None:
        whole = expand_whole(word, shell, budget)
        marked = whole.marked.partition("{")[0] + UNKNOWN + whole.marked.rpartition("}")[2]
        return [Value(word.source, marked, None, whole.feeders)]
    values = []
    for alternative in alternatives:
        values += _words(_Expansion(shell, budget, splits=True).pieces(alternative))
    return values


def expand_whole(word: Word, shell: ShellState, budget: ReadingBudget) -> Value:
    """The value of an assignment or a heredoc, where braces, blanks and wildcards mean nothing."""
    pieces = _Expansion(shell, budget, splits=False).pieces(word)
    return _concatenated([piece or literal(" ") for piece in pieces])


def _words(pieces: _Pieces) -> list[Value]:
    groups: list[list[Value]] = [[]]
    for piece in pieces:
        if piece is None:
            groups.append([])
        else:
            groups[-1].append(piece)
    return [_concatenated(group) for group in groups if group]


def _concatenated(pieces: list[Value]) -> Value:
    if len(pieces) == 1:
        return pieces[0]
    whole = joined(pieces, "")
    if not any(piece.pattern for piece in pieces):
        return whole
    return whole._replace(pattern="".join([piece.pattern or escaped(piece.marked) for piece in pieces]))


def _unquoted(text: str, feeders: tuple[range, ...] = ()) -> Value:
    return Value(text, text, text if _WILDCARD.search(text) else None, feeders)


class _Expansion:
    def __init__(self, shell: ShellState, budget: ReadingBudget, *, splits: bool) -> None:
        self._shell = shell
        self._budget = budget
        self._splits = splits

    def pieces(self, word: Word) -> _Pieces:
        pieces: _Pieces = []
        for index, part in enumerate(word.parts):
            new = self._text(part, is_first=index == 0) if isinstance(part, Text) else self._dynamic(part)
            size = sum([len(piece.text) + len(piece.marked) + len(piece.feeders) for piece in new if piece])
            self._budget.spend(words=len(new), characters=size)
            pieces += new
        return pieces

    def _text(self, part: Text, *, is_first: bool) -> _Pieces:
        if part.quoted:
            return [literal(part.text)]
        pieces: _Pieces = []
        rest = part.text
        if is_first and (tilde := _TILDE.match(rest)):
            pieces = [literal(tilde[1] or ""), self._home_of(tilde[2])]
            rest = rest[tilde.end() :]
        if rest:
            pieces.append(_unquoted(rest) if self._splits else literal(rest))
        return pieces

    def _home_of(self, user: str) -> Value:
        home = self._shell.text_of("HOME")
        if user == "+":
            path = self._shell.cwd
        elif user == "-":
            path = self._shell.text_of("OLDPWD")
        elif user in ("", posixpath.basename(home)):
            path = home
        else:
            path = f"/{UNKNOWN}/{user}"
        return Value(f"~{user}" if UNKNOWN in path else path, path)

    def _dynamic(self, part: Part) -> _Pieces:
        if isinstance(part, Parameter):
            return self._parameter(part)
        if isinstance(part, ProcessSubstitution):
            return [Value(part.source, "/dev/fd/63")]
        if isinstance(part, CommandSubstitution) and (path := self._printed_path(part)):
            return [Value(part.source if UNKNOWN in path else path, path)]
        assert not isinstance(part, Text)
        return [unknown(part.source)]

    def _parameter(self, part: Parameter) -> _Pieces:
        values = self._lookup(part)
        is_unset = not values or (part.operator.startswith(":") and not values[0].marked)
        if part.operator in _DEFAULTING and is_unset and not part.prefix:
            default = expand_whole(part.argument, self._shell, self._budget) if part.argument else literal("")
            if not default.marked and values is None:
                return [unknown(part.source)]  # `${x:-}` only says that x may be unset
            values = (default,)
        if values is None or part.prefix or part.operator not in (*_PASSING, *_DEFAULTING):
            return [unknown(part.source)]
        pieces: _Pieces = []
        for value in values:
            if pieces:
                pieces.append(None)
            if not value.is_known:
                value = value._replace(text=part.source)
            pieces += [value] if part.quoted or not self._splits else _split(value)
        return pieces

    def _lookup(self, part: Parameter) -> tuple[Value, ...] | None:
        """The values of a variable, or None if the script has not set it."""
        arguments = self._shell.arguments
        if part.name == "PWD":
            return (literal(self._shell.cwd),)
        if part.name in ("@", "*"):
            return arguments
        if part.name.isdecimal() and len(part.name) == 1 and part.name != "0":
            return arguments and arguments[int(part.name) - 1 : int(part.name)]
        values = self._shell.values_of(part.name)
        if values is None or part.subscript is None:
            return values and values[:1]
        return values if part.subscript.source in ("@", "*") else (unknown(part.source),)

    def _printed_path(self, part: CommandSubstitution) -> str | None:
        """What `$(pwd)` or `$(mktemp …)` gives."""
        command = part.body[0] if len(part.body) == 1 else None
        if not isinstance(command, SimpleCommand) or not command.words:
            return None
        program = command.words[0].literal
        if program == "pwd":
            return self._shell.cwd
        if program != "mktemp":
            return None
        words = [expand_whole(word, self._shell, self._budget) for word in command.words[1:]]
        return temporary_path(words, self._shell)


def temporary_path(words: list[Value], shell: ShellState) -> str:
    """Return what `mktemp` prints for these arguments, with its `X`s left as they are."""
    tmpdir = shell.text_of("TMPDIR")
    folder = None
    template = None
    remaining = (word.marked for word in words)
    for word in remaining:
        is_short = word.startswith("-") and not word.startswith("--")
        if word.startswith("--tmpdir"):
            folder = word.partition("=")[2] or tmpdir
        elif is_short and "p" in word:
            folder = word.partition("p")[2] or next(remaining, tmpdir)
        elif is_short and "t" in word:
            folder = folder or tmpdir
        elif not word.startswith("-"):
            template = word
    if template is None:
        return posixpath.join(folder or tmpdir, "tmp.XXXXXXXXXX")
    return posixpath.join(folder or "", template)


def _split(value: Value) -> _Pieces:
    """An unquoted variable's value, split at blanks and with its wildcards in force."""
    if value.pattern or (not value.is_known and not _BLANKS.search(value.marked)):
        return [value]
    pieces: _Pieces = []
    for index, text in enumerate(_BLANKS.split(value.marked)):
        if index:
            pieces.append(None)
        if text:
            pieces.append(_unquoted(text, value.feeders))
    return pieces
