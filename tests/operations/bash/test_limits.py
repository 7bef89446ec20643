"""Huge and hostile scripts."""

import contextlib
import gc
import inspect
import sys
import time

import pytest

from hookit_actors._operations.bash import (
    MAX_COMMANDS,
    MAX_DEPTH,
    ScriptTooComplex,
    expand_braces,
    parse,
    simple_commands,
)

NESTINGS = [
    ("( ", " )"),
    ("{ ", "; }"),
    ("a $(", ")"),
    ('v="$(', ')"'),
    ("a <(", ")"),
    ('a >"$(', ')"'),
    ('declare v=("$(', ')")'),
    ("a ${x:-", "}"),
    ("a $[", "]"),
    ("if a; then ", "; fi"),
    ("f() { ", "; }"),
    ("case a in a) ", ";; esac"),
]


@pytest.mark.parametrize(("opening", "closing"), NESTINGS)
def test_nesting_is_allowed_up_to_the_limit(opening, closing):
    commands = list(simple_commands(parse(opening * MAX_DEPTH + "a" + closing * MAX_DEPTH)))
    assert commands
    assert not any(command.broken for command in commands)
    for depth in (MAX_DEPTH + 1, 100_000):
        with pytest.raises(ScriptTooComplex, match="nested more than 64 deep"):
            parse(opening * depth + "a" + closing * depth)


def test_the_depth_of_the_script_itself_counts():
    with pytest.raises(ScriptTooComplex, match="nested more than 64 deep"):
        parse("(a)", depth=MAX_DEPTH)


def test_a_short_stack_gives_the_same_kind_of_error():
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack(0)) + 100)
    try:
        with pytest.raises(ScriptTooComplex, match="stack"):
            parse("$(" * 60 + ")" * 60)
    finally:
        sys.setrecursionlimit(limit)


@pytest.mark.parametrize("start", ["", "fi\n"])
def test_commands_are_allowed_up_to_the_limit(start):
    assert len(parse(start + "a\n" * MAX_COMMANDS)) == MAX_COMMANDS
    with pytest.raises(ScriptTooComplex, match="more than 10,000 commands"):
        parse(start + "a\n" * (MAX_COMMANDS + 1))


def test_what_must_be_read_twice_does_not_take_exponential_time():
    assert len(list(simple_commands(parse("$((" * 4 + "a" + ") )" * 4)))) == 5
    with pytest.raises(ScriptTooComplex, match="read twice"):
        parse("$((" * 30 + "a" + ") )" * 30)


@pytest.mark.parametrize("delimiter", ["E", "'E'"])
def test_a_heredoc_of_megabytes_is_ordinary(delimiter):
    text = "It's a line of prose; it has (brackets) and costs 5 $ or so.\n" * 60_000
    first, second = parse(f"a <<{delimiter}\n{text}E\nb")
    assert first.redirections[0].heredoc.body.literal == text
    assert second.words[0].literal == "b"


def cpu_time(script):
    """The least of three tries. The collector is off, since its cost depends on what else the process holds."""
    times = []
    gc.disable()
    try:
        for _ in range(3):
            start = time.thread_time()
            with contextlib.suppress(ScriptTooComplex):
                for command in simple_commands(parse(script)):
                    for word in command.words:
                        expand_braces(word)
            times.append(time.thread_time() - start)
    finally:
        gc.enable()
    return min(times)


@pytest.mark.parametrize(
    ("start", "repeated", "end"),
    [
        *[("", repeated, "") for repeated in ["a;", "a|", "! ", "\\\n", "\n", "((a) );", "a <<E\nE\n", "v=1 ", "`(`"]],
        *[("a ", repeated, "") for repeated in ["b ", "$", "''", "\\a", "1", "{", "{a}", "{,}", "$((a) )", "<<E "]],
        *[("fi ", repeated, "") for repeated in ["1", "${", "$", "| ", "a=", "'", "> "]],
        *[("a <<E\n", repeated, "") for repeated in ["\n", "\\\n", "$x", "$(", "EE\n"]],
        ("a $(b <<E\n", "E\n#", ""),
        ("a {", "a,", "}"),
        ("a $((", "(", ""),
        ("a ", "1\\\n", "b"),
        ("[[ ", "( ", ""),
        ("v=(", "[a] ", ")"),
        ("if a; then b; ", "elif a; then b; ", ""),
        ("{ " * 60, "a b;", "'"),
        ("(" * 60, "a ", ") " * 60),
    ],
)
def test_cost_is_linear(start, repeated, end):
    small = cpu_time(start + repeated * 100 + end)
    large = cpu_time(start + repeated * 2000 + end)
    assert large < 100 * small + 0.002  # Linear is 20 times as much, and quadratic 400 times.
