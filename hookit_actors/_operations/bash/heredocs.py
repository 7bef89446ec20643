"""Where a heredoc ends."""

import re
from typing import NamedTuple

from hookit_actors._operations.bash.scanner import CONTINUATION
from hookit_actors._operations.bash.tree import Heredoc, Text, Word

_LINE = re.compile(r"(?!\Z)([^\n]*+)\n?")
_CONTINUED_LINE = re.compile(r"(?!\Z)((?:[^\\\n]++|\\.?)*+)\n?", re.DOTALL)


class PendingHeredoc(NamedTuple):
    """A heredoc whose operator has been read. Its text starts after the next newline."""

    heredoc: Heredoc
    delimiter: Word
    strips_tabs: bool

    @property
    def is_quoted(self) -> bool:
        """Whether the text is taken as it stands, with no expansions."""
        return any(isinstance(part, Text) and part.quoted for part in self.delimiter.parts)


class HeredocText(NamedTuple):
    """A heredoc's lines, and the position at which the script goes on."""

    text: str
    end: int
    ends_within_line: bool


def read_heredoc(pending: PendingHeredoc, script: str, start: int, *, in_substitution: bool) -> HeredocText:
    """Reads lines up to the delimiter, or up to the end of the script, as bash does."""
    delimiter = "".join(part.text if isinstance(part, Text) else part.source for part in pending.delimiter.parts)
    pattern = _LINE if pending.is_quoted else _CONTINUED_LINE
    lines = []
    end = len(script)
    ends_within_line = False
    for match in pattern.finditer(script, start):
        whole_line = match[1].replace(CONTINUATION, "")
        line = whole_line.lstrip("\t") if pending.strips_tabs else whole_line
        if delimiter in (line, whole_line):
            end = match.end()
            break
        # Inside `$(…)`, bash also ends a heredoc at `EOF)`, and reads the rest of that line as script.
        if in_substitution and line.startswith(delimiter) and ")" in line[len(delimiter) :]:
            end = _skip(script, match.start(), len(whole_line) - len(line) + len(delimiter))
            ends_within_line = True
            break
        lines.append(line)
    return HeredocText("\n".join([*lines, ""]), end, ends_within_line)


def _skip(script: str, position: int, characters: int) -> int:
    """The position after so many characters, among which line continuations do not count."""
    for _ in range(characters):
        while script.startswith(CONTINUATION, position):
            position += len(CONTINUATION)
        position += 1
    return position
