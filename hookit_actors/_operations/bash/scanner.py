"""A position in a script, and the token that stands there."""

import re

from hookit_actors._operations.bash.limits import ParseBudget

# Bash drops a backslash and a newline before it looks for tokens, so they may stand even inside `&&` or `if`.
CONTINUATION = "\\\n"
GAP = r"(?:\\\n)*+"
NAME = r"[A-Za-z_](?:[A-Za-z0-9_]++|\\\n)*+"

END = "the end"
REDIRECTIONS = frozenset({"<", ">", ">>", ">|", "<>", "<&", ">&", "&>", "&>>", "<<<", "<<", "<<-"})
OPERATORS = REDIRECTIONS | {";", ";;", ";&", ";;&", "&", "&&", "|", "||", "|&", "(", ")", "\n", END}

_TOKEN = re.compile(
    rf"""
    (?: [ \t]++ | \\\n )*+ (?: \#[^\n]*+ )?
    (?P<token>
        [()\n]
      | ; (?:{GAP};)? (?:{GAP}&)?
      | \| (?:{GAP}[|&])?
      | & (?: {GAP}& | {GAP}> (?:{GAP}>)? )?
      | < (?!{GAP}\() (?: {GAP}< (?:{GAP}[<-])? | {GAP}[&>] )?
      | > (?!{GAP}\() (?:{GAP}[>&|])?
      | (?: [-=~!{{}}\[\]A-Za-z] {GAP} ){{1,8}}+ (?= [ \t\n;&|()] | [<>](?!{GAP}\() | \Z )
      |
    )
    """,
    re.VERBOSE,
)


class BashSyntaxError(Exception):
    """The text is not bash. The parser recovers from it, so it never reaches a caller."""


class Scanner:
    """Moves through one text, token by token."""

    def __init__(self, text: str, budget: ParseBudget) -> None:
        self.text = text
        self.position = 0
        self.budget = budget
        self._token = ""
        self._token_start = -1
        self._token_end = -1

    def peek(self) -> str:
        """Skips blanks and a comment, and tells what comes next.

        That is an operator, `END`, a short unquoted word that the grammar may know, or "" for any other word.
        """
        if self.position != self._token_start:
            match = _TOKEN.match(self.text, self.position)
            assert match is not None  # The pattern also matches nothing.
            self._token_start, self._token_end = match.span("token")
            self.position = self._token_start
            at_end = self.position == len(self.text)
            self._token = END if at_end else match["token"].replace(CONTINUATION, "")
        return self._token

    def advance(self) -> None:
        """Moves past the token that `peek` has just given."""
        self.position = self._token_end

    def accept(self, token: str) -> bool:
        """Moves past the token if it comes next."""
        if self.peek() != token:
            return False
        self.advance()
        return True

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Moves past the pattern if it matches right here."""
        match = pattern.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def character(self) -> str:
        """Skips line continuations, and gives the next character, or "" at the end."""
        while self.text.startswith(CONTINUATION, self.position):
            self.position += len(CONTINUATION)
        return self.text[self.position : self.position + 1]

    def accept_character(self, character: str) -> bool:
        """Moves past the character if it comes next, with no blank before it."""
        if self.character() != character:
            return False
        self.position += 1
        return True

    def since(self, start: int) -> str:
        """The text from `start` up to here."""
        return self.text[start : self.position]
