"""A quick slice of the campaign, and proof that each of its checks can fail."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from hookit_actors._evaluation.flow import Step
from tests.support import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it adopts orphans, to see those that leak")


def campaign(rig, out, *switches, root=ROOT, env=None, **options):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    command = [sys.executable, "-m", "tests.campaign", "run", rig, f"--out={out}", *switches, *flags]
    done = subprocess.run(command, cwd=root, env=os.environ | (env or {}), capture_output=True, text=True)
    assert not done.stderr
    (result,) = out.glob("*.json")
    return json.loads(result.read_text())


def test_every_stage_meets_a_fault(tmp_path, seed):
    result = campaign("engine", tmp_path, "--sweep", seed=seed, faults=0, where="busy", only="engine (exception|abort)")
    assert result["violations"] == []
    sites = {sort.split()[-1] for sort in result["fired"]}
    assert set(Step) - sites == {Step.ANSWER, Step.REFUSE}  # which are no stages


def test_a_slice_in_the_engine(tmp_path, seed, long):
    result = campaign("engine", tmp_path, seed=seed, faults=3000 if long else 600, where="busy")
    assert result["violations"] == []
    assert {"engine", "spawner", "worker"} <= {sort.split()[0] for sort in result["fired"]}


def test_a_slice_in_the_client_and_the_server(tmp_path, seed, long):
    result = campaign("agent", tmp_path, seed=seed, faults=300 if long else 60, where="busy|new-session")
    assert result["violations"] == []
    assert {"client", "server"} <= {sort.split()[0] for sort in result["fired"]}


# Each breakage is added to the end of a module, in a copy of the product.
BREAKAGES = {
    "a crashed precondition declines": (
        "_actors/precondition.py",
        "Precondition.recover = lambda self, message, cause: message.evaluation.without_result()",
        {"where": "^filter busy", "only": "exception stage Precondition"},
        "a forbidden call passed",
    ),
    "a crashed redaction passes": (
        "_actors/redactor.py",
        "Redactor.recover = lambda self, message, cause: message.evaluation.with_result(Ending(0))",
        {"where": "^redact busy", "only": "exception stage Redactor"},
        "the secret left",
    ),
    "a crashed Shell tries again": (
        "_actors/shell.py",
        "Shell.recover = lambda self, message, cause: message.evaluation",
        {"where": "^shells busy", "only": "exception stage Shell #2"},
        "a command ran twice",
    ),
    "a crashed stage says nothing": (
        "_actors/stage.py",
        "Stage._survive = lambda *_: None",
        {"where": "^filter busy", "only": "exception stage Filter"},
        "no answer came",
    ),
    "a fault is answered twice": (
        "_actors/pending.py",
        "fail = PendingEvaluation.fail\n"
        "PendingEvaluation.fail = lambda self, why: (fail(self, why), setattr(self, 'outcome', None), fail(self, why))",
        {"where": "^filter busy", "only": "exception stage Filter"},
        "got 2 answers",
    ),
    "a slot is never freed": (
        "_process/jobs.py",
        "Slots.release = lambda *_: None",
        {"where": "^when busy", "only": "hook kill"},
        "a leak: running_commands",
    ),
    "a spawner is left running": (
        "_process/commands.py",
        "Commands.close = lambda self, kept=[]: kept.append(self)",
        {"where": "^when busy", "only": "hook kill"},
        "a leak: processes",
    ),
    "a thread is left running": (
        "_actors/callbacks.py",
        "Callbacks.close = lambda self: None",
        {"where": "^filter busy", "only": "abort"},
        "a leak: threads or descriptors",
    ),
    "a socket is left open": (
        "_process/loop.py",
        "Loop.close = lambda self, kept=[]: kept.append(self)",
        {"where": "^filter busy", "only": "abort"},
        "a leak: threads or descriptors",
    ),
    "a client without a server says nothing": (
        "hosts/agents/_client/unanswered.py",
        "reply_without_server = lambda *_: b''",
        {"rig": "agent", "where": "^match busy", "only": "server kill stage Filter"},
        "a forbidden call passed",
    ),
}


@pytest.mark.parametrize("name", BREAKAGES)
def test_a_broken_product_is_caught(tmp_path, long, name):
    module, breakage, options, expected = BREAKAGES[name]
    if not long and name != next(iter(BREAKAGES)):
        pytest.skip("only with --long")
    for folder in ("hookit_actors", "tests/campaign"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "tests/support.py", tmp_path / "tests")
    with (tmp_path / "hookit_actors" / module).open("a") as file:
        file.write(f"\n{breakage}\n")
    options = {"rig": "engine", "faults": 3, "max_violations": 1, **options}
    result = campaign(out=tmp_path / "out", root=tmp_path, env={"CAMPAIGN_PATIENCE": "5"}, **options)
    assert any(expected in violation for violation in result["violations"])
