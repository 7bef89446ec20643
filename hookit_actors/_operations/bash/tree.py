"""The syntax tree of a bash script.

It keeps what decides which commands run and with which words. Comments and `time` leave no trace in it.
The records are named tuples, so tell them apart with `isinstance` or `match`, never with `==`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, TypeAlias, dataclass_transform

if TYPE_CHECKING:
    # Mypy compares named tuples field by field, and on a tree this recursive it does not finish.
    @dataclass_transform(frozen_default=True)
    class Record: ...

else:
    Record = NamedTuple


class Word(Record):
    """One word: its parts in order, and its text as the script spells it."""

    parts: tuple[Part, ...]
    source: str

    @property
    def literal(self) -> str | None:
        """The word without its quotes, or None if it has a part that is not plain text."""
        texts = [part.text for part in self.parts if isinstance(part, Text)]
        return "".join(texts) if len(texts) == len(self.parts) else None


class Text(Record):
    """Literal text, with quotes and backslashes removed.

    Wildcards, extended globs, braces and `~` are left as they stand. They have their meaning only if not `quoted`.
    """

    text: str
    quoted: bool


class Parameter(Record):
    """`$name` or `${…}`. In `${name[subscript]:-argument}` the operator is `:-`.

    A plain `$name` or `${name}` has no prefix, subscript, operator or argument. The prefix is `#` for a length and
    `!` for an indirection. The argument is all that follows the operator, so `a/b` in `${name/a/b}`.
    """

    name: str
    source: str
    quoted: bool
    prefix: str = ""
    subscript: Word | None = None
    operator: str = ""
    argument: Word | None = None


class CommandSubstitution(Record):
    """`$(…)`, or a script in backticks."""

    body: Script
    source: str
    quoted: bool


class ProcessSubstitution(Record):
    """`<(…)` or `>(…)`. The operator is `<` or `>`."""

    operator: str
    body: Script
    source: str


class Arithmetic(Record):
    """`$((…))` or `$[…]`. The expression is kept for the substitutions in it."""

    expression: Word
    source: str


class Array(Record):
    """The `(a b c)` of `name=(a b c)`, in an assignment or in an operand of `declare` and its kin."""

    elements: tuple[Word, ...]
    source: str


class Assignment(Record):
    """`name=value` before a command's words. It `appends` if it is spelt `+=`."""

    name: str
    value: Word
    appends: bool = False
    subscript: Word | None = None


class Heredoc:
    """A heredoc's text. It comes on the lines after its command, so the parser fills it in later."""

    __slots__ = ("body",)

    def __init__(self) -> None:
        self.body = Word((), "")

    def __repr__(self) -> str:
        return f"Heredoc({self.body!r})"


class Redirection(Record):
    """One of `<`, `>`, `>>`, `>|`, `<>`, `<&`, `>&`, `&>`, `&>>`, `<<<`, `<<` and `<<-`, with the word after it.

    The descriptor is the `2` or `{name}` before the operator, or empty. The last two operators have a `heredoc`,
    and their target is its delimiter, which is never expanded.

    In zsh, `>! file` overwrites the file, while bash writes to `!` and passes `file` to the command. For such a target,
    `next_word` is the index of the command's word that follows it.
    """

    operator: str
    target: Word
    descriptor: str = ""
    heredoc: Heredoc | None = None
    next_word: int | None = None


class SimpleCommand(Record):
    """A program with its arguments. Any of the three lists may be empty.

    A `broken` command has a syntax error or follows one, so its words were only split at blanks.
    """

    assignments: tuple[Assignment, ...]
    words: tuple[Word, ...]
    redirections: tuple[Redirection, ...]
    broken: bool = False


class Pipeline(Record):
    """Two or more commands joined by `|` or `|&`. Each runs in a subshell."""

    commands: tuple[Command, ...]


class AndOr(Record):
    """Two or more commands, and the `&&` or `||` between each and the next."""

    commands: tuple[Command, ...]
    operators: tuple[str, ...]


class Subshell(Record):
    """`( … )`, and also a command that `&` or `coproc` runs in the background."""

    body: Script


class Group(Record):
    """`{ …; }`, and also a pipeline that `!` negates."""

    body: Script
    negated: bool = False


class Branch(Record):
    """An `if` or `elif` with its `then`. An `else` has an empty condition."""

    condition: Script
    body: Script


class If(Record):
    """`if … fi`."""

    branches: tuple[Branch, ...]


class While(Record):
    """`while`, `until`, and `for ((…))`, whose condition is one Expression."""

    condition: Script
    body: Script


class For(Record):
    """`for` or `select`. Without `in` the words are None, and it loops over the script's arguments."""

    name: str
    words: tuple[Word, ...] | None
    body: Script


class CaseArm(Record):
    """`pattern | pattern) body ;;`."""

    patterns: tuple[Word, ...]
    body: Script


class Case(Record):
    """`case subject in … esac`."""

    subject: Word
    arms: tuple[CaseArm, ...]


class Function(Record):
    """A function's definition."""

    name: str
    body: Command


class Expression(Record):
    """`[[ … ]]` or `(( … ))`. It runs no program, but its words may hold substitutions."""

    words: tuple[Word, ...]


class Redirected(Record):
    """A compound command with redirections after it, such as `while …; done <file`."""

    command: Command
    redirections: tuple[Redirection, ...]


Part: TypeAlias = Text | Parameter | CommandSubstitution | ProcessSubstitution | Arithmetic | Array
CompoundCommand: TypeAlias = Subshell | Group | If | While | For | Case | Expression | Redirected
Command: TypeAlias = SimpleCommand | Pipeline | AndOr | Function | CompoundCommand
Script: TypeAlias = tuple[Command, ...]
