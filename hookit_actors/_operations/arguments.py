"""Telling a command's options from its operands, and giving each word the role that its program has for it."""

import re
from typing import NamedTuple

from hookit_actors._operations.operation import Operand, Option
from hookit_actors._operations.programs import UNDESCRIBED, program_grammar, subcommand_grammar
from hookit_actors._operations.programs.description import OptionRule, Program, Usage
from hookit_actors._operations.shell import Value, literal

# BSD's `sed -i` takes the next word as the backup's suffix, and GNU's does not.
_BACKUP_SUFFIXES = ("", "~", ".bak", ".backup", ".old", ".orig", ".tmp")
_PROGRAM_ROLES = ("pattern", "patternfile", "code")
_OUTPUT_ROLES = ("write", "create", "inside")
_BUNDLE = re.compile(r"-([\w@#?:.]*)", re.ASCII)


class Use(NamedTuple):
    """A word, and what the program does with it."""

    role: str
    value: Value
    option: str = ""  # the option whose value it is


class Arguments(NamedTuple):
    """The words after a program's name, read."""

    name: str  # of the description, such as `git config`
    program: Program
    options: tuple[Option, ...]
    operands: tuple[Operand, ...]
    uses: list[Use]
    has_unknown_operand: bool
    may_change_more: bool  # its words void the mark `changes`, as an option of `changes_more` does

    def values(self, role: str) -> list[Value]:
        return [use.value for use in self.uses if use.role == role]

    def has_option(self, *names: str) -> bool:
        return any(option.name in names for option in self.options)


def read_arguments(program: str, words: list[Value]) -> Arguments:
    return _ArgumentReader(program, words).read()


class _ArgumentReader:
    def __init__(self, program: str, words: list[Value]) -> None:
        self._grammar = program_grammar(program)
        self._option_grammar = self._grammar  # differs once the options are a script's
        self._remaining = words[::-1]
        self._options: list[Option] = []
        self._operands: list[Operand] = []
        self._uses: list[Use] = []
        self._positionals: list[Value] = []  # the operands after the subcommand
        self._given: set[str] = set()  # the described options, in all their spellings
        self._taken_back: dict[str, int] = {}  # an option counts only from this index on, after a `--no-` form
        self._options_ended = False
        self._next_may_be_value = False
        self._seeks_subcommand = self._grammar.is_parent
        self._has_unknown_operand = False
        self._may_change_more = False

    def read(self) -> Arguments:
        remaining = self._remaining
        if self._grammar.program.dashless and remaining and not remaining[-1].text.startswith("-"):
            self._dashless_options(remaining.pop().text)
        while remaining:
            word = remaining.pop()
            text = word.text
            is_certain = not self._next_may_be_value
            self._next_may_be_value = False
            if self._options_ended or len(text) < 2:
                self._operand(word, is_certain=is_certain)
            elif text == "--":
                self._options.append(Option("--"))
                self._options_ended = True
            elif text[0] == "-" or (text[0] == "+" and "+o" in self._option_grammar.options):
                self._option(word)
            else:
                self._operand(word, is_certain=is_certain)
        uses = self._all_uses(self._grammar.usage_with(self._given))
        options = self._options
        if self._taken_back:
            options = [option for index, option in enumerate(options) if index >= self._taken_back.get(option.name, 0)]
        return Arguments(
            name=self._grammar.name,
            program=self._grammar.program,
            options=tuple(options),
            operands=tuple(self._operands),
            uses=uses,
            has_unknown_operand=self._has_unknown_operand,
            may_change_more=self._may_change_more,
        )

    def _operand(self, word: Value, *, is_certain: bool) -> None:
        self._operands.append(Operand(word.text, is_certain))
        if not word.is_known:
            self._has_unknown_operand = True
        if self._seeks_subcommand:
            if subcommand := subcommand_grammar(self._grammar, word.text):
                if not self._grammar.program.partial:
                    self._given.clear()  # the `-c` of `git -c` is not that of `git log`
                self._may_change_more |= not is_certain or self._options_ended  # it may be no subcommand
                self._grammar = self._option_grammar = subcommand
                self._seeks_subcommand = subcommand.is_parent
                self._options_ended = False
                self._positionals.clear()
                return
            self._seeks_subcommand = not is_certain
        if len(self._positionals) == self._grammar.options_end_at:
            self._options_ended = True
        if self._grammar.program.hands_over:
            self._option_grammar = UNDESCRIBED
        self._positionals.append(word)

    def _option(self, word: Value) -> None:
        grammar = self._option_grammar
        name, equals, _ = word.text.partition("=")
        attached = word.after("=") if equals else None
        if name.startswith("--"):
            self._whole_option(grammar.in_full(name), attached)
        elif name in grammar.options or not grammar.program.bundles or len(name) == 2:
            self._whole_option(name, attached)
        else:
            self._bundle(word)

    def _whole_option(self, name: str, attached: Value | None) -> None:
        grammar = self._option_grammar
        if name.startswith("--no-") and grammar.program.shortens:
            self._take_back(grammar.in_full("--" + name.removeprefix("--no-")))
        if rule := grammar.options.get(name):
            self._described_option(name, rule, attached)
        else:
            self._undescribed_option(name, attached)

    def _take_back(self, name: str) -> None:
        rule = self._option_grammar.options.get(name)
        if rule and name in self._given:
            self._given.difference_update(rule.spellings)
            self._taken_back |= dict.fromkeys(rule.spellings, len(self._options))

    def _bundle(self, word: Value) -> None:
        grammar = self._option_grammar
        letters = found[1] if (found := _BUNDLE.match(word.text)) else ""
        seen = set()
        for index, letter in enumerate(letters, start=2):
            is_last = index == len(word.text)
            if letter in seen and not is_last:
                continue  # so that a very long word costs no more than its length
            seen.add(letter)
            name = f"-{letter}"
            rule = grammar.options.get(name)
            if rule and rule.roles:
                self._described_option(name, rule, None if is_last else Value(word.text[index:], word.marked[index:]))
                return
            if rule:
                self._described_option(name, rule, None)
            elif letter in ":.":
                break
            elif is_last:
                self._undescribed_option(name, None)
            else:
                self._options.append(Option(name, word.text[index:] if grammar.program.partial else None))
        # It may also be one option with a single dash, such as `-delete`.
        name, equals, _ = word.text.partition("=")
        self._undescribed_option(name, word.after("=") if equals else None)

    def _dashless_options(self, letters: str) -> None:
        for letter in letters:
            self._whole_option(f"-{letter}", None)

    def _described_option(self, name: str, rule: OptionRule, attached: Value | None) -> None:
        self._given.update(rule.spellings)
        self._may_change_more |= not self._option_grammar.changes_more.isdisjoint(rule.spellings)
        values = [attached] if attached else []
        if not rule.attached_only:
            while len(values) < len(rule.roles) and self._remaining:
                values.append(self._remaining.pop())
        elif rule.roles == ("suffix",) and not values and self._next_text() in _BACKUP_SUFFIXES:
            values.append(self._remaining.pop())
        self._options.append(Option(name, values[0].text if values else None))
        for role, value in zip(rule.roles, values or [literal("")], strict=False):
            self._uses.append(Use(role, value, name))
        if rule.roles == ("command",):
            self._rest_is_command()

    def _rest_is_command(self) -> None:
        while self._remaining:
            word = self._remaining.pop()
            self._operands.append(Operand(word.text))
            self._uses.append(Use("command", word))

    def _undescribed_option(self, name: str, attached: Value | None) -> None:
        grammar = self._option_grammar
        following = self._next_text()
        if attached:
            self._options.append(Option(name, attached.text))
            if grammar.program.partial and self._grammar.usage.repeated == "read":
                self._uses.append(Use("read", attached, name))
        elif grammar.program.partial and following is not None and not following.startswith("-"):
            self._options.append(Option(name, following, certain=False))
            self._next_may_be_value = True
        else:
            self._options.append(Option(name))

    def _next_text(self) -> str | None:
        return self._remaining[-1].text if self._remaining else None

    def _all_uses(self, usage: Usage) -> list[Use]:
        uses = self._uses
        if usage.option_roles:
            uses = [use._replace(role=usage.option_roles.get(use.option, use.role)) for use in uses]
        before = usage.before
        after = usage.after
        # An option can stand in for an operand: `grep -e PATTERN`, `cp -t FOLDER`.
        if before and before[0] in _PROGRAM_ROLES and any(use.role in _PROGRAM_ROLES for use in uses):
            before = before[1:]
        if after == ("into",) and any(use.role == "folder" for use in uses):
            after = ()
        count = len(self._positionals) - len(before)
        if count <= len(after):
            after = ()
        if self._grammar.program.changes == "named" and self._has_shifting_wildcard(before, usage.after):
            self._may_change_more = True
        repeated = [usage.repeated or "text"] * (count - len(after))
        if usage.repeated == "search" and not repeated:
            uses.append(Use("search", literal(".")))
        for role, value in zip((*before, *repeated, *after), self._positionals, strict=False):
            uses.append(self._keyed(value) if role == "keyed" else Use(role, value))
        if usage.writes_here and not any(use.role in _OUTPUT_ROLES for use in uses):
            uses.append(Use("inside", literal(".")))
        return uses

    def _has_shifting_wildcard(self, before: tuple[str, ...], after: tuple[str, ...]) -> bool:
        """Whether a wildcard stands where its second name would get another role, as in `cp a*` or `uniq a*`."""
        single = self._positionals[: len(before)] + (self._positionals[-1:] if after else [])
        return any(word.pattern for word in single)

    def _keyed(self, operand: Value) -> Use:
        """An operand such as the `of=FILE` of `dd`."""
        rule = self._grammar.options.get(operand.text.partition("=")[0])
        return Use(rule.roles[0], operand.after("=")) if rule else Use("text", operand)
