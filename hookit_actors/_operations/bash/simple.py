"""Simple commands: their assignments, words and redirections."""

import re
from collections.abc import Container

from hookit_actors._operations.bash.heredocs import PendingHeredoc
from hookit_actors._operations.bash.limits import ParseBudget
from hookit_actors._operations.bash.scanner import CONTINUATION, GAP, NAME, OPERATORS, REDIRECTIONS, BashSyntaxError
from hookit_actors._operations.bash.tree import (
    Array,
    Assignment,
    Heredoc,
    Part,
    Redirection,
    SimpleCommand,
    Text,
    Word,
)
from hookit_actors._operations.bash.words import Quoting, WordParser

# Most words have nothing special in them, and one match reads such a word several times faster.
_PLAIN_WORD = re.compile(r"""[ \t]*+(?!#)([^ \t\n;&|()<>\\'"$`]++)(?![(<>\\'"$`])""")
_DESCRIPTOR = re.compile(rf"(?:(?:[0-9]{GAP})++|\{{{GAP}{NAME}(?:\[[\w$]++\])?\}}{GAP})(?=[<>](?!{GAP}\())")
_ASSIGNED_NAME = re.compile(rf"{NAME}(?=[\[=]|\+{GAP}=)")
_EQUALS = re.compile(rf"{GAP}(\+{GAP})?=")
_WORD_BREAK = re.compile(r"[ \t\n;&|()<>]")

# The builtins whose operands may be arrays.
_DECLARATIONS = frozenset({"alias", "declare", "eval", "export", "let", "local", "readonly", "typeset"})
_OPENING_KEYWORDS = frozenset(
    {"!", "[[", "{", "case", "coproc", "for", "function", "if", "select", "time", "until", "while"}
)
_EXPANSION = re.compile(r"[$`(]")


class SimpleCommandParser(WordParser):
    """Reads simple commands, and keeps the heredocs that they open until a subclass meets the next newline."""

    def __init__(self, text: str, budget: ParseBudget) -> None:
        super().__init__(text, budget)
        self.pending_heredocs: list[PendingHeredoc] = []

    def word(self, *, is_regex: bool = False) -> Word:
        """Reads the word that must come next."""
        self.peek()
        start = self.position
        parts = self.word_parts(is_regex=is_regex)
        if not parts:
            raise BashSyntaxError
        return Word(tuple(parts), self.since(start))

    def simple_command(self, name_before: Container[str] = ()) -> SimpleCommand:
        """Reads up to the next control operator, or just one word if a token in `name_before` follows that."""
        assignments: list[Assignment] = []
        words: list[Word] = []
        redirections: list[Redirection] = []
        while True:
            if len(words) == 1 and not assignments and not redirections and name_before and self.peek() in name_before:
                break
            if words and (plain := self.take(_PLAIN_WORD)):
                words.append(Word((Text(plain[1], False),), plain[1]))
            elif redirection := self.redirection():
                if redirection.target.source == "!":
                    redirection = Redirection(
                        redirection.operator,
                        redirection.target,
                        redirection.descriptor,
                        redirection.heredoc,
                        len(words),
                    )
                redirections.append(redirection)
            elif self.peek() in OPERATORS:
                break
            elif words:
                words.append(self._operand(words[0]))
            else:
                item = self._assignment_or_program(after_redirection=bool(assignments and redirections))
                if isinstance(item, Assignment):
                    assignments.append(item)
                else:
                    words.append(item)
                    if redirections and not assignments and item.source.replace(CONTINUATION, "") in _OPENING_KEYWORDS:
                        # Bash 5.2 reads `$(>f ! x)` again as `$(! x >f)`, in which the program is a keyword.
                        raise BashSyntaxError
        if not (assignments or words or redirections):
            raise BashSyntaxError
        self.budget.count_command()
        return SimpleCommand(tuple(assignments), tuple(words), tuple(redirections))

    def redirection(self) -> Redirection | None:
        """Reads a redirection if one comes next."""
        operator = self.peek()
        descriptor = ""
        if operator not in OPERATORS and (match := self.take(_DESCRIPTOR)):
            descriptor = match[0].replace(CONTINUATION, "")
            operator = self.peek()
        if operator not in REDIRECTIONS:
            return None
        self.advance()
        self.peek()
        if operator in ("<&", ">&") and self.accept_character("-"):  # The dash ends the word: `>&-ls` runs `ls`.
            return Redirection(operator, Word((Text("-", False),), "-"), descriptor)
        target = self.word()
        if operator == ">&" and any(isinstance(part, Text) and _EXPANSION.search(part.text) for part in target.parts):
            # Bash expands this file name a second time, so `>&'$(x)'` runs `x`.
            raise BashSyntaxError
        if operator not in ("<<", "<<-"):
            return Redirection(operator, target, descriptor)
        if not all(map(_is_plain_in_delimiter, target.parts)):
            # Bash rewrites the expansions in a delimiter in ways of its own, so its end cannot be told for sure.
            raise BashSyntaxError
        heredoc = Heredoc()
        self.pending_heredocs.append(PendingHeredoc(heredoc, target, strips_tabs=operator == "<<-"))
        return Redirection(operator, target, descriptor, heredoc)

    def _assignment_or_program(self, *, after_redirection: bool) -> Assignment | Word:
        start = self.position
        match = self.take(_ASSIGNED_NAME)
        if not match:
            return self.word()
        name = match[0].replace(CONTINUATION, "")
        subscript = self._subscript()
        if subscript and after_redirection and _WORD_BREAK.search(subscript.source):
            # In `a=1 >f b[x; y]`, and only there, bash does not keep a subscript in one piece.
            raise BashSyntaxError
        if equals := self.take(_EQUALS):
            value_start = self.position
            parts = self._value()
            value = Word(tuple(parts), self.since(value_start))
            return Assignment(name, value, appends=bool(equals[1]), subscript=subscript)
        parts = [Text(name, False), *_in_brackets(subscript), *self.word_parts()]
        return Word(tuple(parts), self.since(start))

    def _subscript(self) -> Word | None:
        return self.enclosed("]", Quoting.IMPLIED) if self.accept_character("[") else None

    def _operand(self, program: Word) -> Word:
        start = self.position
        parts = self.word_parts()
        if self.character() == "(" and program.literal in _DECLARATIONS and _ends_with_equals(parts):
            parts += self._value()
        if not parts:
            raise BashSyntaxError
        return Word(tuple(parts), self.since(start))

    def _value(self) -> list[Part]:
        """Reads what follows the `=` of an assignment."""
        if self.character() != "(":
            return self.word_parts()
        start = self.position
        self.position += 1
        elements = []
        while not self.accept(")"):
            if self.peek() != "\n":
                elements.append(self._array_element())
            elif self.pending_heredocs:  # Bash itself loses its place here.
                raise BashSyntaxError
            else:
                self.advance()
        return [Array(tuple(elements), self.since(start)), *self.word_parts()]

    def _array_element(self) -> Word:
        start = self.position
        parts = [*_in_brackets(self._subscript()), *self.word_parts()]
        if not parts:
            raise BashSyntaxError
        return Word(tuple(parts), self.since(start))


def _in_brackets(subscript: Word | None) -> list[Part]:
    """A subscript as parts of a word, in which it may be a wildcard's set of characters."""
    if subscript is None:
        return []
    parts = [Text(part.text, False) if isinstance(part, Text) else part for part in subscript.parts]
    return [Text("[", False), *parts, Text("]", False)]


def _is_plain_in_delimiter(part: Part) -> bool:
    if isinstance(part, Text):
        return part.quoted or "(" not in part.text
    return part.source[1:].isidentifier()


def _ends_with_equals(parts: list[Part]) -> bool:
    return bool(parts) and isinstance(parts[-1], Text) and not parts[-1].quoted and parts[-1].text.endswith("=")
