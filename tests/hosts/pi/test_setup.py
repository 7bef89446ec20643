"""`hookit pi`, the manual's example and the benchmark."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.hosts.pi.driver import bash
from tests.support import HOOKIT, ROOT, hook, hookit

MANUAL = (ROOT / "docs" / "pi.md").read_text()


@pytest.mark.slow
def test_install_and_uninstall_touch_only_their_own_file(tmp_path, monkeypatch):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(tmp_path))
    file = tmp_path / "extensions" / "hookit-actors.js"
    assert "not installed" in hookit("pi", "uninstall").stdout
    for _ in range(2):
        assert str(file) in hookit("pi", "install").stdout
    standalone = Path(hookit("pi", "path").stdout.removesuffix("\n"))
    assert sys.executable in standalone.read_text()
    assert sys.executable not in file.read_text()
    assert "Removed" in hookit("pi", "uninstall").stdout
    assert [file.exists(), standalone.exists()] == [False, True]

    file.write_text("// mine")
    for command in ("install", "uninstall"):
        refused = hookit("pi", command)
        assert (refused.returncode, "left alone" in refused.stderr, file.read_text()) == (2, True, "// mine")


def test_a_copy_in_site_packages_finds_its_own_python(pi):
    prefix = pi.home / "an odd #place's %20é"
    venv.create(prefix, symlinks=True)
    (site,) = prefix.glob("lib/*/site-packages")
    shutil.copytree(ROOT / "hookit_actors", site / "hookit_actors")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    # Its own actor, which talks out of turn, shows whose Python runs.
    (site / "chatty.py").write_text(
        "from hookit_actors import Decision, HookActor\n"
        "class Chatty(HookActor):\n"
        "    def decide(self, invocation):\n"
        "        print('noise', flush=True)\n"
        "        return Decision.fail('said by the copy')\n"
    )
    (info := site / "chatty-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: chatty\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[hookit_actors.actors]\nchatty = chatty:Chatty\n")
    install = [prefix / "bin" / "python", "-m", "hookit_actors", "pi", "install"]
    subprocess.run(install, env=pi.env, cwd=pi.project, check=True, capture_output=True)
    # A reinstall with another Python leaves the package in that one's folder.
    (newer := prefix / "lib/python3.99/site-packages").mkdir(parents=True)
    (site / "hookit_actors").rename(newer / "hookit_actors")
    (site / "a-newer.pth").write_text("../../python3.99/site-packages")

    pi.extensions = []
    pi.hooks(guard=hook(None, actor="chatty"))
    pi.print([bash("touch ran")])
    assert "said by the copy" in pi.results()[0]


@pytest.mark.parametrize(
    ("settings", "folder", "decision", "check"),
    [
        ({"extensions": ["-extensions/hookit-actors.js"]}, None, None, "enabled"),
        ({"extensions": ["!hookit-*"]}, None, None, "enabled"),
        ({"extensions": ["!*.js", "+./extensions/hookit-actors.js"]}, None, None, None),
        ({}, ".agents/skills", None, "trusted"),
        ({}, ".pi/prompts", True, None),
        ({}, None, False, "trusted"),
        ({"defaultProjectTrust": "always"}, ".pi/prompts", None, None),
    ],
)
def test_doctor_agrees_with_pi_about_its_settings_and_trust(pi, settings, folder, decision, check):
    pi.extensions = []
    pi.project_hooks(block=hook("false"))
    assert [pi.hookit(*words).returncode for words in (["trust", "--yes"], ["pi", "install"])] == [0, 0]
    pi.settings(**settings)
    (pi.agent_dir / "trust.json").write_text(json.dumps({str(pi.project.parent): decision}))
    if folder:
        (pi.project / folder).mkdir(parents=True)

    (report,) = json.loads(pi.hookit("doctor", "pi", "--json").stdout)["agents"]
    pi.print([bash("touch ran")])

    assert pi.made("ran") == bool(check)
    assert [each["check"] for each in report["findings"] if each["status"] == "problem"] == ([check] if check else [])


def test_a_shared_extension_on_a_machine_that_was_never_set_up_works_and_says_so(pi):
    pi.extensions = []
    pi.hooks(block=hook("false"))
    assert pi.hookit("pi", "install").returncode == 0
    (pi.home / ".local/state/hookit-actors/pi").unlink()
    assert "this session is not guarded" in pi.print([bash("touch ran")]).stderr
    assert pi.made("ran")
    assert "this session is not guarded" in json.dumps(pi.shown()[0])


def test_after_an_uninstall_one_line_frees_pi_until_the_install_is_back(pi):
    pi.extensions = []
    pi.hooks(block=hook("false"))
    assert pi.hookit("pi", "install").returncode == 0
    places = pi.home / ".local/state/hookit-actors/pi"
    places.write_text(places.read_text().replace("index.js", "gone.js"))

    line = re.search(r"paste this into a terminal: (.*)", pi.print([bash("touch first")]).stderr)[1]
    subprocess.run(["/bin/sh", "-c", line], env=pi.env, check=True)
    pi.print([bash("touch second")])
    places.write_text(places.read_text().replace("gone.js", "index.js"))
    pi.print([bash("touch third")])

    assert [pi.made(name) for name in ("first", "second", "third")] == [False, True, False]
    assert not places.with_suffix(".uninstalled").exists()


def test_the_packages_skill_is_offered(pi):
    pi.print()
    system_prompt = json.dumps(pi.shown()[0][0])
    assert str(ROOT / "hookit_actors/skills/hookit/SKILL.md") in system_prompt


def test_the_manuals_examples(pi):
    set_up = re.search(r"```sh\n(.*?)```", MANUAL, re.DOTALL)[1]
    commands = [line for line in set_up.splitlines() if line.startswith("hookit")]
    env = pi.env | {"PATH": str(Path(HOOKIT).parent)}
    subprocess.run(["/bin/sh", "-ec", "\n".join(commands)], env=env, cwd=pi.project, check=True, capture_output=True)
    pi.extensions = []
    (pi.agent_dir / "hookit.json").write_text(re.search(r"```json\n(.*?)```", MANUAL, re.DOTALL)[1])
    rpc = pi.rpc()
    finished = rpc.begin([bash("touch ran; echo npm publish")])
    assert rpc.dialog()["title"] == "Publish this package?"
    rpc.answer(rpc.dialog(), False)
    finished()
    assert not pi.made("ran")


def test_the_benchmark_runs(pi_cache):
    command = [sys.executable, "-m", "benchmarks.pi_bridge", "--tiny"]
    result = json.loads(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout)
    assert set(result["node_exec"]) == {"p50_ms", "p99_ms"}
    assert set(result["other_tool"]) == set(result["filter_miss"]) == {"p50_ms", "p99_ms", "ratio"}
