"""A quick slice of the campaign, and proof that each of its checks can fail."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from hookit_actors._evaluation.flow import Step
from tests.confinement import can_confine
from tests.support import ROOT

pytestmark = pytest.mark.skipif(not can_confine(), reason="it runs only in a PID namespace of its own")


def campaign(rig, out, *switches, root=ROOT, env=None, **options):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    command = [sys.executable, "-m", "tests.campaign", "run", rig, f"--out={out}", *switches, *flags]
    done = subprocess.run(command, cwd=root, env=os.environ | (env or {}), capture_output=True, text=True)
    assert not done.stderr
    (result,) = out.glob("*.json")
    return json.loads(result.read_text())


def test_every_stage_meets_a_fault(tmp_path, seed):
    result = campaign(
        "engine", tmp_path, "--sweep=1", seed=seed, faults=0, where="busy", only="engine (exception|abort)"
    )
    assert result["violations"] == []
    sites = {sort.split()[-1] for sort in result["fired"]}
    assert set(Step) - sites == {Step.ANSWER, Step.REFUSE}  # which are no stages


# The ordinary slice leaves out the faults that end in a timeout, or in starting a Python again.
QUICK = "^(?!.*( hang | codec | accept |(server|serve|checkpoint) kill ))"
SLICES = {
    "engine": (400, "busy", {"engine", "spawner", "worker"}),
    "agent": (40, "^(match|redact) (busy|whole-command)", {"client", "server"}),
    "allowance": (10, "spend", set()),
    "serve": (100, "^(filter|shells|redact) (busy|new-session)", {"serve"}),
    "checkpoint": (20, "busy", {"checkpoint"}),
    "undo": (10, "", {"undo"}),
}


@pytest.mark.slow
@pytest.mark.parametrize("rig", SLICES)
def test_a_slice(tmp_path, seed, long, rig):
    faults, where, processes = SLICES[rig]
    options = {"faults": 8 * faults} if long else {"faults": faults, "where": where, "only": QUICK}
    result = campaign(rig, tmp_path, seed=seed, **options)
    assert result["violations"] == []
    assert processes <= {sort.split()[0] for sort in result["fired"]}


def test_a_request_to_serve_is_answered_even_if_its_plan_cannot_be_made(tmp_path):
    result = campaign("serve", tmp_path, faults=1, where="^filter busy", only="no-memory codec plan")
    assert result["violations"] == []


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
    "a client sends again after a reset": (
        "hosts/agents/_client/link.py",
        "ServerLink._hang_up = lambda self: self._stream.recv(1) and []",
        {"rig": "agent", "where": "^shells busy", "only": "client broken-connection recv .* #1"},
        "a command ran twice",
    ),
    "a yes is not used up if the disk is full": (
        "hosts/_core/allowances.py",
        "def take(self, *arguments, take=AllowanceStore.take):\n"
        "    with contextlib.suppress(EngineError):\n"
        "        return take(self, *arguments)\n"
        "    return True\n"
        "AllowanceStore.take = take",
        {"rig": "allowance", "where": "spend", "only": "full-disk change file.StateFile._commit #1"},
        "one yes was spent twice",
    ),
    "a yes is for any call": (
        "hosts/_core/allowing.py",
        "call_digest = lambda *_: ''",
        {"rig": "allowance", "where": "other-call", "only": "short-read"},
        "on the yes to another",
    ),
    "serve keeps an error to itself": (
        "hosts/_jsonrpc/messages.py",
        "error_reply = lambda *_: None",
        {"rig": "serve", "where": "^filter busy", "only": "no-memory codec result_reply"},
        "no answer came",
    ),
    "a failing disk is taken for an empty one": (
        "stock/_disk.py",
        "_OUT_OF_REACH += (errno.EIO,)",
        {"rig": "checkpoint", "where": "script busy", "only": "disk-error stat shadow.Shadow._run #1"},
        "undo does not bring back",
    ),
    "a call goes ahead unsaved": (
        "stock/_checkpoints/calls.py",
        "BeforeCall._without_checkpoint = lambda *_: Decision.ok()",
        {"rig": "checkpoint", "where": "deletes busy", "only": "full-disk change .*add_checkpoint #1"},
        "saved work is lost",
    ),
    "a full disk empties the store": (
        "stock/_checkpoints/store.py",
        "CheckpointStore.abandon_chunks = lambda self: self._connection.executescript('DELETE FROM chunks')",
        {"rig": "checkpoint", "where": "deletes busy", "only": "full-disk change .*commit_chunks #1"},
        "the store no longer has",
    ),
    "undo replaces what it could not save": (
        "stock/_checkpoints/restoring.py",
        "restore = Restorer.restore\n"
        "Restorer.restore = lambda self, *more: self.failures.clear() or restore(self, *more)",
        {"rig": "undo", "only": "full-disk change .*commit_chunks #1"},
        "the store no longer has",
    ),
    "undo deletes a file before it has the other": (
        "stock/_checkpoints/restoring.py",
        "put_back = Restorer._put_back\n"
        "Restorer._put_back = lambda self, file: (self._remove(file.path), put_back(self, file))",
        {"rig": "undo", "only": "kill rename", "faults": 30},
        "undo has mangled",
    ),
    "undo hides a failure": (
        "stock/_checkpoints/restoring.py",
        "Restorer._noting_failure = lambda *_: contextlib.suppress(OSError)",
        {"rig": "undo", "only": "disk-error rename"},
        "undo claims success",
    ),
}


@pytest.mark.parametrize("name", BREAKAGES)
def test_a_broken_product_is_caught(tmp_path, long, name):
    module, breakage, options, expected = BREAKAGES[name]
    if not long and name != next(iter(BREAKAGES)):
        pytest.skip("only with --long")
    for folder in ("hookit_actors", "tests/campaign", "tests/stock/checkpoints"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file in ("tests/support.py", "tests/confinement.py"):
        shutil.copy(ROOT / file, tmp_path / file)
    with (tmp_path / "hookit_actors" / module).open("a") as file:
        file.write(f"\n{breakage}\n")
    options = {"rig": "engine", "faults": 3, "max_violations": 1, **options}
    result = campaign(out=tmp_path / "out", root=tmp_path, env={"CAMPAIGN_PATIENCE": "5"}, **options)
    assert any(expected in violation for violation in result["violations"])
