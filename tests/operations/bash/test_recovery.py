"""Scripts with syntax errors."""

import pytest

from hookit_actors._operations.bash import parse, simple_commands, tree


def shown(script):
    """Each command's words, with `?` before those of a broken one."""
    return [
        " ".join([*(["?"] if command.broken else []), *(word.literal or word.source for word in command.words)])
        for command in simple_commands(parse(script))
    ]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a 'b; c' && d 'e; f g", ["a b; c", "? d e", "? f g"]),
        ("if a; then b; c 'd\nelse e; fi", ["a", "b", "? c d", "? e"]),
        ("a; if b; then c", ["a", "? b", "? c"]),
        ("a $(b; ;; c) d", ["? a", "? b", "? c", "? d"]),
        ("a; ) b -f", ["a", "? b -f"]),
        ("a 'b \\\n -f", ["? a b -f"]),
        ('a \'\nX=1 "b" `c`', ["? a", "? b", "? c"]),
        ("foreach ($f in $all) { del $f }\r\nb\r\n", ["? foreach", "? $f in $all", "? del $f }", "? b"]),
        # Bash reads backticks and heredocs only as it runs them, so an error in one stays there.
        ("a `b '`; c", ["a `b '`", "? b", "c"]),
        ("a <<E\n$(b) $(c\nE\nd", ["a", "b", "? c", "d"]),
        # Versions of bash disagree on whether `c` is a command.
        ("a $(b <<E)\nc\nE", ["? a", "? b", "? c", "? E"]),
    ],
)
def test_the_command_with_the_error_and_all_after_it_are_split(script, expected):
    assert shown(script) == expected


def test_pipes_redirections_and_parameters_are_still_seen():
    [pipeline] = parse("a ' | b $HOME/c 2>d")
    assert isinstance(pipeline, tree.Pipeline)
    last = pipeline.commands[1]
    parameter, text = last.words[1].parts
    assert (parameter.name, text.text) == ("HOME", "/c")
    [redirection] = last.redirections
    assert (redirection.descriptor, redirection.operator, redirection.target.literal) == ("2", ">", "d")
