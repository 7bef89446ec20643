"""How much work reading one call may take."""

from hookit_actors._operations.bash.limits import MAX_COMMANDS, ScriptTooComplex

_WORDS = 500_000
_CHARACTERS = 64_000_000

# A brief reading is over within a few milliseconds, whatever the script.
_BRIEF_COMMANDS = 100
_BRIEF_WORDS = 1_000
_BRIEF_CHARACTERS = 50_000


class ReadingBudget:
    """Counts what a reading makes, since loops, braces and variables can make a short script very long.

    Past a limit it raises ScriptTooComplex, which fails each Hook closed. No part of a script is ever skipped.
    """

    def __init__(self, *, brief: bool) -> None:
        self.is_brief = brief
        self._max_commands = _BRIEF_COMMANDS if brief else MAX_COMMANDS
        self._max_words = _BRIEF_WORDS if brief else _WORDS
        self._max_characters = _BRIEF_CHARACTERS if brief else _CHARACTERS
        self._commands = 0
        self._words = 0
        self._characters = 0

    @property
    def words_left(self) -> int:
        return self._max_words - self._words

    @property
    def characters_left(self) -> int:
        return self._max_characters - self._characters

    def spend_command(self) -> None:
        self._commands += 1
        if self._commands > self._max_commands:
            raise ScriptTooComplex(f"the script has more than {self._max_commands:,} Operations")

    def spend(self, *, words: int = 0, characters: int = 0) -> None:
        self._words += words
        self._characters += characters
        if self._words > self._max_words:
            raise ScriptTooComplex(f"the script expands to more than {self._max_words:,} words")
        if self._characters > self._max_characters:
            raise ScriptTooComplex(f"the script expands to more than {self._max_characters:,} characters")
