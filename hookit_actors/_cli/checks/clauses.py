"""Parts of a `match` that are valid, but cannot mean what their author meant."""

import re
from collections.abc import Iterator
from typing import Any

import attrs

from hookit_actors import Hook
from hookit_actors._cli.checks.filters import FILE_TOOLS, matching_tools
from hookit_actors._model.jsonvalue import JsonObject
from hookit_actors._model.text import quoted
from hookit_actors._operations.bash import nodes, simple_commands, tree
from hookit_actors._operations.clause import KEYS, Syntax, members
from hookit_actors._operations.programs import UNDESCRIBED, program_grammar, subcommand_grammar
from hookit_actors._operations.programs.description import Grammar

_ONLY_FOR_COMMANDS = (Syntax.COMMANDS, Syntax.OPTIONS)
_LIKE_A_PATTERN = re.compile(r"^!?\^|.\$$|\\[.bsdw]|\(.*\|.*\)|\w\|\w")
_BRACES = re.compile(r"\{[\w.*/-]*,[\w.*/,-]*\}")
_JOINED_FLAGS = re.compile(r"(?:^| )-[\w-]+[,|/]")
_BUNDLE = re.compile(r"-[a-zA-Z]{2,4}")
_OPERATORS = {"|", "||", "&&", ";"}


@attrs.frozen
class MatchString:
    """One string of a `match`."""

    place: str
    """Where it is, such as `match.unless.flags`."""

    syntax: Syntax
    text: str


def values(match: Any, place: str = "match") -> Iterator[MatchString]:
    for clause in members(match):
        for key, given in clause.items():
            syntax = KEYS[key].syntax
            if syntax is Syntax.CLAUSES:
                yield from values(given, f"{place}.{key}")
            else:
                yield from (
                    MatchString(f"{place}.{key}", syntax, text) for text in members(given) if isinstance(text, str)
                )


def dead_match(hook: Hook, written: JsonObject, *, has_other_tools: bool) -> Iterator[str]:
    """With `has_other_tools`, the filter may let through a tool that we know nothing of."""
    for value in values(written.get("match", ())):
        if problem := _value_problem(value):
            yield f"{value.place}: {quoted(value.text)} {problem}"
    for clause in members(written.get("match", ())):
        yield from _bundled_flags(clause)
    tools = matching_tools(hook)
    if has_other_tools or not tools or not all(tool in FILE_TOOLS for tool in tools):
        return
    for clause in members(written.get("match", ())):
        if keys := [name for name, key in KEYS.items() if name in clause and key.syntax in _ONLY_FOR_COMMANDS]:
            yield f"match.{keys[0]}: is for commands, but the filter lets only {' and '.join(tools)} through"


def _value_problem(value: MatchString) -> str | None:
    if value.syntax is Syntax.PATTERNS:
        return None
    if value.syntax is Syntax.OPTIONS:
        return "is no option; give a list for alternatives" if _JOINED_FLAGS.search(value.text) else None
    if _BRACES.search(value.text):
        return "has braces, which a glob takes as they are; give a list for alternatives"
    if value.syntax is Syntax.COMMANDS and _OPERATORS.intersection(value.text.split()):
        return 'is not one command; give each its own clause, or for a pipe use "fedBy"'
    if value.syntax is Syntax.COMMANDS and "," in value.text:
        return "has a comma; give a list for alternatives"
    if _LIKE_A_PATTERN.search(value.text):
        return "looks like a regular expression, but is read as a glob; give a list for alternatives"
    if value.syntax is Syntax.GLOBS and re.match(r"--?[a-zA-Z]", value.text):
        return 'looks like an option, which is no operand; it goes in "flags"'
    if value.syntax is Syntax.PATHS and value.text.endswith("/") and value.text.strip("!/"):
        return f"names a folder and not what is in it; write {quoted(value.text + '**')}"
    return None


def _bundled_flags(clause: JsonObject) -> Iterator[str]:
    """`-rf` is looked for as one option, so a guard that names it misses `-fr` and `-r -f`."""
    grammars = [_grammar_of(runs) for runs in members(clause.get("runs", ()))]
    for together in members(clause.get("flags", ())):
        for flag in together.split():
            if any(_is_bundle(flag, grammar) for grammar in grammars):
                apart = " ".join(f"-{letter}" for letter in flag[1:])
                yield f"match.flags: {quoted(flag)} misses these options in any other order; write {quoted(apart)}"


def _grammar_of(runs: str) -> Grammar:
    program, *operands = runs.split()
    grammar = program_grammar(program)
    for operand in operands:
        if grammar.is_parent:
            grammar = subcommand_grammar(grammar, operand) or grammar
    return grammar


def _is_bundle(flag: str, grammar: Grammar) -> bool:
    """Of a program that is not described, or of a script's options, nothing is known."""
    if grammar is UNDESCRIBED or grammar.program.hands_over or not grammar.program.bundles:
        return False
    return bool(_BUNDLE.fullmatch(flag)) and flag not in grammar.options


def lacks_arguments(script: tree.Script, written: JsonObject) -> bool:
    """Whether a command of a Hook with `match` uses "$@", though no clause gives it paths."""
    if "match" not in written or any(value.syntax is Syntax.PATHS for value in values(written["match"])):
        return False
    sets_its_own = any(command.words[0].literal == "set" for command in simple_commands(script) if command.words)
    if sets_its_own or any(isinstance(node, tree.Function) for node in nodes(script)):
        return False
    return any(isinstance(node, tree.Parameter) and node.name in ("@", "*", "1") for node in nodes(script))
