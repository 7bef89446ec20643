"""How large a script may be."""

MAX_DEPTH = 64
MAX_COMMANDS = 10_000

# `((` may open arithmetic or two subshells, and only its end tells which, so some text is read twice. Nested, that
# would take exponential time. A script may be read again twice over, and this many characters more.
_SPARE_REREADING = 10_000


class ScriptTooComplex(Exception):
    """The script is past a limit, so nothing can be said of what it runs. The message names the limit."""


class ParseBudget:
    """What one script has used of the limits. The parsers of its backticks and heredocs share it."""

    def __init__(self, length: int, depth: int) -> None:
        self.commands = 0
        self.depth = depth
        self._rereading_left = 2 * length + _SPARE_REREADING

    def count_command(self) -> None:
        self.commands += 1
        if self.commands > MAX_COMMANDS:
            raise ScriptTooComplex(f"the script has more than {MAX_COMMANDS:,} commands")

    def count_rereading(self, characters: int) -> None:
        self._rereading_left -= characters
        if self._rereading_left < 0:
            raise ScriptTooComplex("the script nests too many constructs that must be read twice, such as ((a) )")

    def __enter__(self) -> None:
        """Goes one level deeper."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ScriptTooComplex(f"the script is nested more than {MAX_DEPTH} deep")

    def __exit__(self, *exception: object) -> None:
        self.depth -= 1
