"""Commands that take more than a table to find: those of `find`, `fd`, `xargs` and `parallel`."""

import itertools
import re
import shlex
from collections.abc import Iterator

from hookit_actors._operations.arguments import Arguments, Use, read_arguments
from hookit_actors._operations.budget import ReadingBudget
from hookit_actors._operations.case import program_as_found
from hookit_actors._operations.globs import escaped
from hookit_actors._operations.operation import UNKNOWN, Operand, Option
from hookit_actors._operations.paths import unnamed_inside
from hookit_actors._operations.programs import program_grammar, usual_name
from hookit_actors._operations.shell import Value, joined, literal, unknown

_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_FIND_LEADING = ("-H", "-L", "-P", "-E", "-X", "-d", "-s", "-x", "-f", "-O1", "-O2", "-O3", "--", "-O0")
_FIND_OPERATORS = ("(", ")", "!", ",")
_PARALLEL_LISTS = (":::", ":::+", "::::", "::::+")
_FED = unknown("{}")
_FD_PLACEHOLDERS = ("{}", "{.}", "{/}", "{//}", "{/.}")
_FD_PATTERNS_FOR_ALL = ("", ".", "^", ".*", "*")
_FD_UNFILTERING = ("--search-path", "--base-directory", "-j", "--threads", "--batch-size", "-c", "--color")
_FD_ACTION = re.compile(r"(?P<option>--exec-batch|--exec|-[HIuasigFLp]*[xX])=?(?P<program>.*)")


def read_find(words: list[Value], budget: ReadingBudget) -> tuple[Arguments, list[list[Value]]]:
    """The arguments of `find`, and the commands that it runs."""
    grammar = program_grammar("find")
    leading = list(itertools.takewhile(lambda word: word.text in _FIND_LEADING, words))
    starts = list(itertools.takewhile(_is_start, words[len(leading) :]))
    found = [unnamed_inside(start) for start in starts or [literal(".")]]
    options = [Option(word.text) for word in leading]
    uses = []
    commands = []
    expression = iter(words[len(leading) + len(starts) :])
    for word in expression:
        rule = grammar.options.get(word.text)
        roles = rule.roles if rule else ()
        values = list(itertools.islice(expression, len(roles)))
        options.append(Option(word.text, values[0].text if values else None))
        uses += [Use(role, value, word.text) for role, value in zip(roles, values, strict=False)]
        if word.text == "-delete":
            budget.spend(words=len(found))
            uses += [Use("delete", path) for path in found]
        elif word.text in _FIND_ACTIONS:
            template = _action(expression)
            commands += [_filled(template, "{}", path, budget) for path in found]
            if _removes_what_is_found(template):
                uses += [Use("delete", path) for path in found]
    operands = tuple(Operand(start.text) for start in starts)
    has_unknown_start = not all(start.is_known for start in starts)
    arguments = Arguments(
        name=grammar.name,
        program=grammar.program,
        options=tuple(options),
        operands=operands,
        uses=uses,
        has_unknown_operand=has_unknown_start,
        may_change_more=any(option.name in grammar.changes_more for option in options),
    )
    return arguments, commands


def read_fd(words: list[Value], budget: ReadingBudget) -> tuple[Arguments, list[list[Value]]]:
    """The arguments of `fd`, and the commands that it runs."""
    # A command ends at `;`, and what follows is for `fd` again.
    own_words: list[Value] = []
    templates = []
    remaining = iter(words)
    for word in remaining:
        if action := _FD_ACTION.fullmatch(word.text):
            attached = [literal(action["program"])] if action["program"] else []
            templates.append([*attached, *itertools.takewhile(lambda each: each.text != ";", remaining)])
            own_words.append(literal(action["option"]))
        else:
            own_words.append(word)
    arguments = read_arguments("fd", own_words)
    pattern, *starts = [use.value for use in arguments.uses if not use.option] or [literal("")]
    starts += [use.value for use in arguments.uses if use.option == "--search-path"]
    has_filter = any(use.option not in _FD_UNFILTERING for use in arguments.uses if use.option)
    finds_all = pattern.text in _FD_PATTERNS_FOR_ALL and not has_filter
    found = [_all_inside(start) if finds_all else unnamed_inside(start) for start in starts or [literal(".")]]
    commands = []
    for template in templates:
        if not any(placeholder in word.text for word in template for placeholder in _FD_PLACEHOLDERS):
            template.append(literal("{}"))
        for placeholder in _FD_PLACEHOLDERS[1:]:
            template = _filled(template, placeholder, _FED, budget)
        commands += [_filled(template, "{}", path, budget) for path in found]
    return arguments, commands


def _all_inside(folder: Value) -> Value:
    return Value(f"{folder.text}/*", f"{folder.marked}/*", f"{folder.pattern or escaped(folder.marked)}/*")


def _is_start(word: Value) -> bool:
    return not word.text.startswith("-") and word.text not in _FIND_OPERATORS


def _removes_what_is_found(template: list[Value]) -> bool:
    """Whether an action does what `-delete` does, so that a Hook can judge the two alike, by the tests of `find`."""
    texts = [word.text for word in template]
    return "{}" in texts and usual_name(program_as_found(texts[0].rpartition("/")[2])) == "rm"


def _action(expression: Iterator[Value]) -> list[Value]:
    template: list[Value] = []
    for word in expression:
        if word.text == ";" or (word.text == "+" and template and template[-1].text == "{}"):
            break
        template.append(word)
    return template


def xargs_command(arguments: Arguments, budget: ReadingBudget) -> list[Value]:
    template = arguments.values("command")
    if not template:
        return []
    placeholders = arguments.values("placeholder")
    if not placeholders:
        return [*template, _FED]
    return _filled(template, placeholders[-1].text or "{}", _FED, budget)


def parallel_scripts(arguments: Arguments, budget: ReadingBudget) -> list[Value]:
    """The scripts that `parallel` runs: one for each item after `:::`, or one for whatever it is fed."""
    words = arguments.values("command")
    template = list(itertools.takewhile(lambda word: word.text not in _PARALLEL_LISTS, words))
    lists = words[len(template) :]
    items = [word for word in lists if word.text not in _PARALLEL_LISTS]
    if not items or any(word.text.startswith("::::") for word in lists):
        items.append(_FED)
    if not template:
        return items
    placeholders = arguments.values("placeholder")
    placeholder = (placeholders and placeholders[-1].text) or "{}"
    if not any(placeholder in word.text for word in template):
        template.append(literal(placeholder))
    # Without `-q` the words are joined and split again, but a template such as `sh -c 'a b'` is read as meant too.
    is_quoted = arguments.has_option("-q", "--quote")
    scripts = []
    for item in items:
        if is_quoted or any(" " in word.marked for word in template[1:]):
            filled = _filled(template, placeholder, item, budget)
            scripts.append(literal(shlex.join(word.marked for word in filled)))
        if not is_quoted:
            scripts.append(joined(_filled(template, placeholder, literal(shlex.quote(item.marked)), budget), " "))
    return scripts


def _filled(template: list[Value], placeholder: str, item: Value, budget: ReadingBudget) -> list[Value]:
    words = []
    for word in template:
        budget.spend(words=1, characters=len(word.marked) + word.marked.count(placeholder) * len(item.marked))
        if word.marked == placeholder:
            words.append(item)
        elif placeholder in word.marked:
            marked = word.marked.replace(placeholder, item.marked)
            words.append(Value(word.text if UNKNOWN in marked else marked, marked))
        else:
            words.append(word)
    return words
