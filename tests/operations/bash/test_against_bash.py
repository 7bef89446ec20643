"""The parser, held against bash and shfmt on generated scripts."""

import json
import os
import random
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from hookit_actors._operations.bash import expand_braces, parse, simple_commands
from tests.operations.bash.generator import MARKER, generate, mutate
from tests.operations.bash.oracles import bash_accepts, lost_markers, programs, run_in_bash

SHFMT = Path(__file__).parents[3] / ".venv" / "shfmt" / "bin" / "shfmt"


def is_broken(script):
    return any(command.broken for command in simple_commands(parse(script)))


def test_a_valid_script_gives_exactly_its_commands(seeds):
    for seed in seeds:
        script, markers = generate(seed)
        assert bash_accepts(script), script
        assert not is_broken(script), script
        assert sorted(set(programs(script)) - {":", "break", "declare"}) == sorted(markers), script


def test_bash_runs_the_commands_that_were_found_with_the_same_words(seeds, tmp_path):
    compared = 0
    for seed in seeds:
        script = generate(seed).script
        ran = run_in_bash(script, tmp_path)
        assert not lost_markers(script, ran), script
        found = {}
        for command in simple_commands(parse(script)):
            words = [expanded.literal for word in command.words for expanded in expand_braces(word)]
            if words and None not in words and not any("(a|" in word for word in words):
                found[words[0]] = words
        for words in ran:
            if words[0] in found:
                assert found[words[0]] == words, script
                compared += 1
    assert compared > len(seeds)


def test_nothing_that_bash_runs_of_a_damaged_script_is_lost(seeds, tmp_path):
    ran_in_all = 0
    for seed in seeds:
        script = mutate(generate(seed).script, seed)
        ran = run_in_bash(script, tmp_path, extglob=seed % 4 > 0)
        assert not lost_markers(script, ran), script
        ran_in_all += len(ran)
    assert ran_in_all > len(seeds)


@pytest.mark.parametrize(
    "script",
    [
        ': "${x:-"`: \\"; m1; : \\"`"}"',
        "false && : ${x[}; m1; : ]}",
        "false && : ${ #}; m1\n}",
        "false && : @(a|${x:-);m1;: @(})",
        "false && [[ a =~ (${x:-) ]];m1;[[ a =~ (}) ]]",
        "false && ((${x:-));m1;((}))",
        ": $((m1 $(case a in a) ;; esac)))",
        ": <<@('a')\n@('a')\nm1\n@(a)",
        ": \"${x:-'$('m1')'}\"",
        ": \"${x:-$'\\x24(m1)'}\"",
        ": $(: <<E\nEm1 a)",
        ': "${x:-"`: \\; m1`"}"',
        ": ${y#$(time case a in a) : <<'E'\n$(m1)\nE\nesac)}",
        ': "${x:-"$"(m1)}"',
        ': "${x:-\'$"(m1)\'}"',
        ": >& '$(m1)'",
        ": 1>&\\`m1\\`",
        ': >&"<(m1)"',
        ": $(>o ! m1)",
        ": <(:; >o time ! m1)",
        ": $(2>o coproc m1)",
        ": $(: <<A 3<<'B'\nA$(m1)\nB\n)",
        ': "${x:-"$\\(m1)"}"',
        "v='a\nb' m1\\",
    ],
)
def test_what_runs_through_a_quirk_of_bash_is_not_lost(script):
    assert not lost_markers(script, [["m1"]])


def shfmt_commands(node, script):
    """The source of the words of each marker command in shfmt's tree."""
    if isinstance(node, dict):
        if node.get("Type") == "CallExpr" and node.get("Args"):
            yield [script[word["Pos"]["Offset"] : word["End"]["Offset"]].decode() for word in node["Args"]]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from shfmt_commands(child, script)


def marker_commands(commands):
    """In a heredoc our sources have lost their line continuations, so none are compared."""
    joined = (tuple(word.replace("\\\n", "") for word in words) for words in commands)
    return Counter(words for words in joined if words and MARKER.fullmatch(words[0]))


def test_shfmt_finds_the_same_commands_and_words(seeds):
    if not SHFMT.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run tests/operations/bash/install to get shfmt")
    for seed in seeds:
        script = generate(seed, for_shfmt=True).script
        printed = subprocess.run([SHFMT, "-ln=bash", "--to-json"], input=script.encode(), capture_output=True)
        assert printed.returncode == 0, (printed.stderr, script)
        theirs = shfmt_commands(json.loads(printed.stdout), script.encode())
        ours = ([word.source for word in command.words] for command in simple_commands(parse(script)))
        assert marker_commands(ours) == marker_commands(theirs), script


def test_braces_expand_as_in_bash(seeds, tmp_path):
    pieces = ["{", "{", "}", "}", ",", ",", "a", "b", "..", "1", "03", "-2", "{1..3}", "{a,b}", "','", "\\}", '""']
    for seed in seeds[::20]:
        chance = random.Random(seed)
        script = "".join(f"m{line} {''.join(chance.choices(pieces, k=chance.randint(1, 7)))}\n" for line in range(40))
        for command, ran in zip(parse(script), run_in_bash(script, tmp_path), strict=True):
            source = command.words[1].source
            words = expand_braces(command.words[1])
            if words is None:
                assert ".." in source, source
            else:
                assert [word.literal for word in words] == ran[1:], source
