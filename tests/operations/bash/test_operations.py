"""No command that the parser finds is lost on the way to Operations."""

import shlex

import pytest

from tests.operations.bash.generator import MARKER, generate, mutate
from tests.operations.bash.oracles import programs
from tests.operations.kit import read


@pytest.mark.parametrize(
    "wrap",
    [str, lambda script: f"bash -c {shlex.quote(script)}", lambda script: f"sh <<'END'\n{script}END"],
    ids=["plain", "sh -c", "heredoc"],
)
def test_each_command_of_a_script_is_an_operation(seeds, wrap):
    for seed in seeds:
        script, markers = generate(seed)
        found = {operation.program for operation in read(wrap(script))}
        assert markers <= found, script
        assert "decoy" not in found, script


def test_each_command_of_a_damaged_script_is_an_operation(seeds):
    for seed in seeds:
        script = mutate(generate(seed).script, seed)
        markers = {program for program in programs(script) if program and MARKER.fullmatch(program)}
        assert markers <= {operation.program for operation in read(script)}, script
