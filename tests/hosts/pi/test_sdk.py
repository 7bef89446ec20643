"""Programs that embed Pi through its SDK."""

import subprocess
from pathlib import Path

import pytest

from tests.hosts.pi.driver import MODEL, NODE, PI, bash
from tests.support import alive, children, hook, until

PROGRAM = Path(__file__).with_name("sdk.js")
PACKAGE = PI.parents[1] / "@earendil-works" / "pi-coding-agent"


@pytest.fixture
def embed(pi):
    programs = []

    def start(steps):
        command = [NODE, PROGRAM, PACKAGE, steps, MODEL, *pi.extensions]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        programs.append(subprocess.Popen(command, env=pi.env, cwd=pi.project, **pipes))
        return programs[-1]

    yield start
    for program in programs:
        with program:
            program.kill()


@pytest.mark.parametrize("steps", ["prompt", "bind bind prompt", "bind reload bind prompt"])
def test_it_guards_however_often_extensions_are_bound_and_lets_the_program_end(pi, embed, steps):
    pi.hooks(guard=hook("sleep 0.1; false"))
    pi.script([bash("touch ran")])
    program = embed(f"{steps} dispose")
    assert "dispose\n" in program.stdout
    assert not pi.made("ran")
    assert "local/guard" in pi.results()[0]
    assert program.wait(20) == 0


def test_a_ui_that_is_bound_later_is_asked(pi, embed):
    pi.hooks(ask=hook(None, actor="ask", timeout=60))
    pi.script([bash("touch ran")])
    assert "prompt\n" in embed("bind bindUi prompt").stdout
    assert pi.made("ran")


def test_the_engine_of_a_disposed_session_ends(pi, embed):
    program = embed("bind prompt dispose wait")
    (engine,) = until(lambda: children(program.pid, "hookit_actors.hosts.pi"), 60)
    assert "dispose\n" in program.stdout
    until(lambda: not alive(engine))
    assert program.poll() is None
