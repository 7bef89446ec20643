"""Words: quoting, parameters, substitutions and arithmetic."""

import re
from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import Self

from hookit_actors._operations.bash.ansi_c import decode_ansi_c
from hookit_actors._operations.bash.recovery import split_broken
from hookit_actors._operations.bash.scanner import CONTINUATION, GAP, NAME, BashSyntaxError, Scanner
from hookit_actors._operations.bash.tree import (
    Arithmetic,
    CommandSubstitution,
    Parameter,
    Part,
    ProcessSubstitution,
    Script,
    Text,
    Word,
)


class Quoting(Enum):
    """What surrounds a piece of a word."""

    NONE = auto()
    DOUBLE_QUOTES = auto()
    # A heredoc, arithmetic, or the default in "${x:-default}". Single quotes stop no expansion in these.
    IMPLIED = auto()


_UNQUOTED_TEXT = re.compile(r"""[^ \t\n;&|()<>\\'"$`]++""")
_ENCLOSED_TEXT = re.compile(r"""[^()\[\]}<>\\'"$`]++""")
_DOUBLE_QUOTED_TEXT = re.compile(r'(?:[^\\"$`]++|\\.)++', re.DOTALL)
_HEREDOC_TEXT = re.compile(r"(?:[^\\$`]++|\\.?)++", re.DOTALL)
_SINGLE_QUOTED = re.compile(r"'([^']*+)'")
_ANSI_C_QUOTED = re.compile(r"'((?:[^'\\]++|\\.)*+)'", re.DOTALL)
_BACKTICKS = re.compile(r"`((?:[^`\\]++|\\.)*+)`", re.DOTALL)

_ESCAPE = re.compile(r"\\(?:\n|([\\$`]))")
_ESCAPE_IN_DOUBLE_QUOTES = re.compile(r'\\(?:\n|([\\$`"]))')
_NEEDLESS_BACKSLASH = re.compile(r'\\"|(?<!\\)(?:\\\\)*+\\[^\\$`\n]')

_PROCESS_SUBSTITUTION = re.compile(rf"([<>]){GAP}\(")
_EMPTY_PARENTHESES = re.compile(r"\((?:[ \t]|\\\n)*+\)")
_BARE_PARAMETER = re.compile(rf"{NAME}|[-0-9@*#?$!]")
_BRACED_PARAMETER = re.compile(
    rf"(?P<prefix>[#!](?=[\w@*]|[-#?$!]\}}))?(?P<name>{NAME}|[0-9]++|[-@*#?!]|\$(?!{GAP}[({{\['\"]))"
)
_DOLLAR_QUOTES_BRACKET = re.compile(r'\$["\\]++[({\[]')
_PARAMETER_OPERATOR = re.compile(r":?[-=?+]|##?|%%?|/[/#%]?|\^\^?|,,?|[:@*]")
_PARENTHESIS_OR_QUOTED = re.compile(r"""[()]|\\.|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?|`[^`]*+`?""", re.DOTALL)
_DEFAULT_OPERATORS = frozenset({"-", ":-", "=", ":=", "?", ":?", "+", ":+"})
_EXTGLOB_OPERATORS = ("?", "*", "+", "@", "!")
_OPENERS = {")": "(", "]": "["}


class WordParser(Scanner, ABC):
    """Reads words. The scripts in their substitutions are left to a subclass."""

    @abstractmethod
    def script(self) -> Script:
        """Reads the whole text as a script."""

    @abstractmethod
    def substitution_body(self, closer: str) -> Script:
        """Reads commands up to and including the `)` or `}` that closes a substitution."""

    def parser_of(self, text: str) -> Self:
        """A parser for text that bash reads only when it runs, so that an error in it spoils nothing outside."""
        return type(self)(text, self.budget)

    def word_parts(self, *, is_regex: bool = False) -> list[Part]:
        """Reads up to the next unquoted blank or operator. After `=~`, parentheses and `|` belong to the word."""
        parts: list[Part] = []
        while True:
            if text := self.take(_UNQUOTED_TEXT):
                parts.append(Text(text[0], False))
            character = self.character()
            if character == "(" and (is_regex or self._opens_extglob(parts)):
                self.position += 1
                parts += [Text("(", False), *self.enclosed(")", Quoting.NONE).parts, Text(")", False)]
            elif character == "|" and is_regex:
                self.position += 1
                parts.append(Text("|", False))
            elif character in ("<", ">") and (substitution := self._process_substitution()):
                parts.append(substitution)
            elif not character or character in " \t\n;&|()<>":
                return parts
            elif character in "\\'\"$`":
                parts += self._quoted_or_expanded(character, Quoting.NONE)

    def _opens_extglob(self, parts: list[Part]) -> bool:
        if not parts or _EMPTY_PARENTHESES.match(self.text, self.position):  # `name+()` defines a function.
            return False
        last = parts[-1]
        if isinstance(last, Text):
            return not last.quoted and last.text.endswith(_EXTGLOB_OPERATORS)
        return last.source.endswith(_EXTGLOB_OPERATORS)

    def enclosed(self, closer: str, quoting: Quoting, *, is_arithmetic: bool = False) -> Word:
        """Reads up to and including the bracket that closes one just read. Blanks and operators are text here."""
        start = self.position
        quoted = quoting is not Quoting.NONE
        parts: list[Part] = []
        open_brackets = 0
        while True:
            if text := self.take(_ENCLOSED_TEXT):
                parts.append(Text(text[0], quoted))
            character = self.character()
            if not character:
                raise BashSyntaxError
            if character == closer and not open_brackets:
                source = self.since(start)
                self.position += 1
                # Bash finds this end by counting parentheses, even those in an expansion, so it may find another.
                if closer == ")" and "$" in source and not _is_balanced(source):
                    raise BashSyntaxError
                return Word(tuple(parts), source)
            if character in "\\'\"$`":
                parts += self._quoted_or_expanded(character, quoting)
            elif character in "<>" and not is_arithmetic and (substitution := self._process_substitution()):
                parts.append(substitution)
            else:
                if character == closer:
                    open_brackets -= 1
                elif character == _OPENERS.get(closer):
                    open_brackets += 1
                self.position += 1
                parts.append(Text(character, quoted))

    def heredoc_parts(self) -> list[Part]:
        """Reads the whole text as that of an unquoted heredoc."""
        parts: list[Part] = []
        while self.character():
            start = self.position
            commands = self.budget.commands
            try:
                parts.append(self._heredoc_part())
            except BashSyntaxError:
                self.budget.commands = commands
                rest = self.text[start:]
                return [*parts, CommandSubstitution(split_broken(rest, self.budget), rest, True)]
        return parts

    def _heredoc_part(self) -> Part:
        if text := self.take(_HEREDOC_TEXT):
            return Text(_unescape(_ESCAPE, text[0]), True)
        if self.character() == "$":
            return self._dollar(Quoting.IMPLIED)
        return self._backticks(Quoting.IMPLIED)

    def _quoted_or_expanded(self, character: str, quoting: Quoting) -> list[Part]:
        """Reads what a backslash, a quote, `$` or a backtick starts."""
        if character == "'":
            return self._single_quoted(self._require(_SINGLE_QUOTED), quoting)
        if character == '"':
            return self._double_quoted(quoting)
        if character == "`":
            return [self._backticks(quoting)]
        start = self.position
        self.position += 1
        if character == "\\":
            escaped = self.text[self.position : self.position + 1]
            self.position += len(escaped)
            if not escaped and "\n" in self.text:  # Bash drops a last backslash, or keeps it, by the lines before it.
                raise BashSyntaxError
            return [Text(escaped or "\\", True)]
        following = self.character()
        if following == "'":
            return self._single_quoted(decode_ansi_c(self._require(_ANSI_C_QUOTED)), quoting)
        if following == '"':
            return self._double_quoted(quoting)
        self.position = start
        return [self._dollar(quoting)]

    def _require(self, quotation: re.Pattern[str]) -> str:
        """Reads a quotation, and gives the text inside it."""
        match = self.take(quotation)
        if not match:
            raise BashSyntaxError
        return match[1]

    def _single_quoted(self, text: str, quoting: Quoting) -> list[Part]:
        if quoting is Quoting.NONE:
            return [Text(text, True)]
        # Here the quotes only hide a closing bracket. They stay in the text, and what is between them is expanded.
        inner = self.parser_of(f"'{text}'")
        parts = []
        while inner.character():
            parts.append(inner._heredoc_part())
        return parts

    def _double_quoted(self, outside: Quoting) -> list[Part]:
        self.position += 1
        parts: list[Part] = []
        while True:
            if text := self.take(_DOUBLE_QUOTED_TEXT):
                parts.append(Text(_unescape(_ESCAPE_IN_DOUBLE_QUOTES, text[0]), True))
            character = self.character()
            if character == '"':
                self.position += 1
                return parts or [Text("", True)]
            if character == "$":
                parts.append(self._dollar(Quoting.DOUBLE_QUOTES))
                continue
            backticks = self._backticks(Quoting.DOUBLE_QUOTES)
            # In quotes within quotes, bash keeps such a backslash in some places and drops it in others.
            if outside is not Quoting.NONE and _NEEDLESS_BACKSLASH.search(backticks.source):
                raise BashSyntaxError
            parts.append(backticks)

    def _backticks(self, quoting: Quoting) -> CommandSubstitution:
        start = self.position
        escape = _ESCAPE_IN_DOUBLE_QUOTES if quoting is Quoting.DOUBLE_QUOTES else _ESCAPE
        text = _unescape(escape, self._require(_BACKTICKS))
        with self.budget:
            body = self.parser_of(text).script()
        return CommandSubstitution(body, self.since(start), quoting is not Quoting.NONE)

    def _process_substitution(self) -> ProcessSubstitution | None:
        opening = self.take(_PROCESS_SUBSTITUTION)
        if not opening:
            return None
        with self.budget:
            body = self.substitution_body(")")
        return ProcessSubstitution(opening[1], body, self.since(opening.start()))

    def _dollar(self, quoting: Quoting) -> Part:
        """Reads the expansion that `$` starts, or just the `$` if it starts none."""
        start = self.position
        quoted = quoting is not Quoting.NONE
        self.position += 1
        character = self.character()
        if name := self.take(_BARE_PARAMETER):
            return Parameter(name[0].replace(CONTINUATION, ""), self.since(start), quoted)
        if character not in ("(", "{", "["):
            return Text("$", quoted)
        self.position += 1
        with self.budget:
            if character == "[":
                return Arithmetic(self.enclosed("]", Quoting.IMPLIED, is_arithmetic=True), self.since(start))
            if character == "(" and self.character() == "(":
                return self._arithmetic_or_subshell(start, quoted)
            if character == "(":
                return CommandSubstitution(self.substitution_body(")"), self.since(start), quoted)
            if self.accept_character("|") or self.character() in (" ", "\t", "\n"):
                return self._braced_substitution(start, quoted)
            return self._braced_parameter(start, quoted)

    def _arithmetic_or_subshell(self, start: int, quoted: bool) -> Part:
        """Reads from the second parenthesis of `$((`. It is arithmetic only if the two close together."""
        body_start = self.position
        commands = self.budget.commands
        self.position += 1
        expression = self.enclosed(")", Quoting.IMPLIED, is_arithmetic=True)
        if self.accept_character(")"):
            return Arithmetic(expression, self.since(start))
        self.enclosed(")", Quoting.IMPLIED, is_arithmetic=True)
        text = self.text[body_start : self.position - 1]
        self.budget.commands = commands
        self.budget.count_rereading(len(text))
        return CommandSubstitution(self.parser_of(text).script(), self.since(start), quoted)

    def _braced_substitution(self, start: int, quoted: bool) -> CommandSubstitution:
        """Reads the list of `${ list; }`, which bash has since 5.3."""
        body = self.substitution_body("}")
        source = self.since(start)
        # Older versions stop at the first brace, even in a comment or a heredoc, and run what follows it.
        if source.count("}") > 1 and ("#" in source or "<<" in source):
            raise BashSyntaxError
        return CommandSubstitution(body, source, quoted)

    def _braced_parameter(self, start: int, quoted: bool) -> Parameter:
        """Reads from after `${`. A form that bash does not know has no name, and all its text as its argument."""
        head = self.take(_BRACED_PARAMETER)
        name = head["name"].replace(CONTINUATION, "") if head else ""
        prefix = (head["prefix"] or "") if head else ""
        subscript = None
        if head and self.accept_character("["):
            subscript = self.enclosed("]", Quoting.IMPLIED)
            if Text("}", True) in subscript.parts:  # For bash, that brace has closed the parameter.
                raise BashSyntaxError
        if head and self.accept_character("}"):
            return Parameter(name, self.since(start), quoted, prefix, subscript)
        match = self.take(_PARAMETER_OPERATOR)
        operator = match[0] if match else ""
        is_offset = operator == ":"
        is_quoted_default = quoted and (operator in _DEFAULT_OPERATORS or not operator)
        argument = self.enclosed("}", Quoting.IMPLIED if is_offset or is_quoted_default else Quoting.NONE)
        if is_quoted_default and _DOLLAR_QUOTES_BRACKET.search(argument.source.replace(CONTINUATION, "")):
            raise BashSyntaxError  # Bash drops these quotes and backslashes first, so `"${x:-"$"(y)}"` runs `y`.
        return Parameter(name, self.since(start), quoted, prefix, subscript, operator, argument)


def _is_balanced(source: str) -> bool:
    """Whether the parentheses outside quotes pair up."""
    depth = 0
    for token in _PARENTHESIS_OR_QUOTED.findall(source):
        if token == "(":
            depth += 1
        elif token == ")":
            depth -= 1
            if depth < 0:
                return False
    return depth == 0


def _unescape(escape: re.Pattern[str], text: str) -> str:
    return escape.sub(r"\1", text) if "\\" in text else text
