"""What is not sent to the engine, or not gathered, since no Hook applies. And that nothing else is left out."""

import shlex
import sys

import pytest

from tests.hosts.pi.driver import bash
from tests.support import hook, until


@pytest.fixture
def sent(pi):
    """Returns the methods by which tool Events have been sent to the engine."""
    log = pi.home / "requests"
    python = pi.home / "python"
    python.write_text(f'#!/bin/bash\nexec {shlex.quote(sys.executable)} "$@" < <(tee {shlex.quote(str(log))})\n')
    python.chmod(0o755)
    pi.launch_with(sys.executable, str(python))
    return lambda: [line.split()[1] for line in log.read_text().splitlines() if '"type":"tool_' in line]


def test_a_call_that_patterns_and_matches_miss_takes_one_request_without_context(pi, sent):
    pi.hooks(
        pattern=hook("false", filter={"command": "forbidden"}),
        program=hook("false", match={"runs": "shred"}),
        result=hook("false", "tool_result", filter={"command": "forbidden"}),
    )
    rpc = pi.rpc()
    rpc.run([bash("echo first")])  # This one may wait for the parser's import, and so be evaluated.
    before = len(sent())
    rpc.run([bash("echo one")], [bash("echo two")])
    assert pi.results()[1:] == ["one\n", "two\n"]
    assert sent()[before:] == ["screen", "screen"]


def test_a_hook_that_applies_runs_once_with_the_whole_context(pi):
    note = 'echo "$PI_EVENT $PI_CONTEXT_WINDOW $PI_MODEL" >>seen'
    pi.hooks(**{event: hook(note, event, filter={"command": "noted"}) for event in ("tool_call", "tool_result")})
    pi.print([bash("true")], [bash("true noted")], [bash("true")])
    assert (pi.project / "seen").read_text() == "tool_call 200000 m\ntool_result 200000 m\n"


def test_a_hook_for_every_call_is_screened_only_once(pi, sent):
    pi.hooks(every=hook("true"))
    rpc = pi.rpc()
    rpc.run([bash("true")])
    before = len(sent())
    rpc.run([bash("true")])
    assert sent()[before:] == ["evaluate"]


def test_a_result_is_judged_by_the_input_that_another_extension_has_left(pi):
    pi.hooks(
        call=hook("false", filter={"command": "forbidden"}),
        result=hook("false", "tool_result", filter={"command": "changed"}),
    )
    later = pi.home / "later.js"
    later.write_text('export default (pi) => pi.on("tool_call", ({ input }) => void (input.command += " changed"));')
    pi.extensions.append(later)
    pi.print([bash("echo")])
    assert "local/result" in pi.results()[0]


def test_a_match_on_the_result_is_not_settled_by_the_call(pi):
    pi.hooks(
        call=hook("false", filter={"command": "forbidden"}),
        result=hook("false", "tool_result", match={"result": "s3cret"}),
    )
    pi.print([bash("echo fine")], [bash("echo s3''cret")])
    fine, withheld = pi.results()
    assert fine == "fine\n"
    assert "local/result" in withheld


def test_a_hook_that_is_switched_on_during_a_call_judges_its_result(pi):
    pi.hooks(
        call=hook("false", filter={"command": "forbidden"}),
        other=hook("false", "tool_result", filter={"command": "forbidden"}),
        late=hook("false", "tool_result", filter={"command": "sleep"}, default=False),
    )
    rpc = pi.rpc()
    finished = rpc.begin([bash("touch waiting; until test -e go; do sleep 0.02; done")])
    until(lambda: pi.made("waiting"), 60)
    rpc.slash("/hooks on local/late")
    (pi.project / "go").touch()
    finished()
    assert "local/late" in pi.results()[0]
