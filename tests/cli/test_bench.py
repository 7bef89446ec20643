import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.kit import bash, lines, reported, said
from tests.support import hook, hookit, write_catalog

BRIEF = ("--rate", "40", "--seconds", "0.1")


def config(**entries):
    return "--config", write_catalog(Path("h.json"), **entries)


def test_the_json_has_each_step_and_the_dearest_hook_first():
    entries = {
        "matching": hook("false", match={"runs": "ls", "flags": "-R"}),
        "sleeping": hook("sleep 0.05", filter={"command": "^ls"}),
        "elsewhere": hook("sleep 60", "agent_end"),
    }
    found = reported("bench", *config(**entries), "--rate", "80", *BRIEF, "--yes", "-", input=lines(bash("ls")))
    assert [(step["offered"], step["faults"]) for step in found["steps"]] == [(40, 0), (80, 0)]
    assert all(50 <= step["p50Ms"] <= step["p99Ms"] and 0 < step["achieved"] <= 80 for step in found["steps"])
    assert [each["hookRef"] for each in found["hooks"]] == ["local/sleeping", "local/matching"]
    assert found["hooks"][0]["meanMs"] >= 50
    assert found["hooks"][1]["meanMs"] > 0


@pytest.mark.parametrize("answer", ["", "n\n", "y\n"])
def test_it_asks_before_it_runs_commands_and_never_runs_a_reactive_hook(answer):
    entries = {"judge": hook("touch judged"), "notify": hook("touch notified", "hook_result")}
    done = hookit("bench", *config(**entries), *BRIEF, "--json", input=answer)
    is_agreed = answer == "y\n"
    assert "local/judge: touch judged" in done.stderr
    assert (done.returncode == 0, Path("judged").exists(), Path("notified").exists()) == (is_agreed, is_agreed, False)
    assert json.loads(done.stdout)["steps"] if is_agreed else "--yes" in done.stderr


def test_with_the_default_hooks_it_climbs_draws_and_takes_no_checkpoint(agent_dir):
    said("init")
    Path("notes.txt").write_text("uncommitted")
    done = hookit("bench", "--seconds", "0.1", "--plot", "load.png")
    assert done.returncode == 0, done.stderr
    assert "Offering 50 Events a second" in done.stderr
    assert "warning" not in done.stderr
    assert re.search(r"^ +Offered/s .*\n +\d", done.stdout, re.MULTILINE)
    assert "behind" in done.stdout
    assert re.fullmatch(
        r"This machine .* a second.*; the Hooks that cost most .*hookit/starter/.*\.", done.stdout.splitlines()[-1]
    )
    assert Path("load.png").read_bytes().startswith(b"\x89PNG")
    assert list(agent_dir.glob("*checkpoint*")) == []


def test_a_custom_actor_is_measured_in_as_many_sessions_as_asked_and_its_faults_are_named():
    Path("mine.py").write_text(
        "from hookit_actors import HookActor\n"
        "class Broken(HookActor):\n"
        "    def decide(self, invocation):\n"
        "        print(invocation.session_id, file=open('sessions', 'a'))\n"
    )
    arguments = (*config(h=hook(None, actor="mine")), "--actor", "mine=mine:Broken", "--sessions", "3")
    shown = said("bench", *arguments, "--rate", "20", "--seconds", "0.3")
    assert "of the Events met a fault: local/h gave no answer (error)" in shown
    assert "These Hooks meet faults at 20 Events a second" in shown
    assert len(set(Path("sessions").read_text().splitlines()[-6:])) == 3


@pytest.mark.parametrize(
    ("arguments", "input", "words"),
    [
        (["--rate", "0"], "", "--rate"),
        (["--seconds", "nan"], "", "is not a number"),
        (["--plot", "load.txt"], "", "such as .png"),
        (["--plot", "gone/load.png"], "", "there is no folder gone"),
        (["gone.jsonl"], "", "gone.jsonl: No such file"),
        (["-"], "\n", "has no Events"),
        (["-"], lines(bash("ls"), {"event": "tool_cal"}), 'line 2: "tool_cal"'),
    ],
)
def test_bad_input_is_refused_before_anything_runs(arguments, input, words):
    assert words in said("bench", *config(h=hook("touch ran")), "--yes", *arguments, input=input, status=2)
    assert not Path("ran").exists()


def test_the_plot_names_its_extra():
    code = "import sys; sys.modules['matplotlib'] = None; from hookit_actors._cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "bench", "--plot", "a.png"], capture_output=True, text=True)
    assert (done.returncode, "extra `plot`" in done.stderr) == (2, True)
