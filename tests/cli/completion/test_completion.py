"""Pressing Tab in the real shells."""

import os
import pty
import re
import select
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from hookit_actors import ProjectFile
from hookit_actors.hosts.agents._table import registrations
from tests.cli.kit import FILE, said
from tests.support import HOOKIT, ROOT, hook, hookit, until, write_catalog

_MANUAL = (ROOT / "docs/commands.md").read_text()
_BIN = ROOT / ".venv/shells/bin"

# Each shell's arguments, and what makes Ctrl-T write the line to a file and clear it, without running it.
_SHELLS = {
    "bash": (
        ["--norc", "--noprofile"],
        r"""bind -x '"\C-t": printf "%s\n" "$READLINE_LINE" >>~/lines; READLINE_LINE='""",
    ),
    "zsh": (
        ["-f"],
        r"""keep() { print -r -- "$BUFFER" >>~/lines; BUFFER= }; zle -N keep; bindkey '^T' keep"""
        "\nautoload compinit; compinit -u -D",
    ),
    "fish": (["--private"], r"""bind \ct 'commandline >>~/lines; commandline ""'"""),
}


class Shell:
    """An interactive shell on a terminal, set up as the manual says."""

    def __init__(self, name, program, home):
        arguments, recorder = _SHELLS[name]
        set_up = re.search(rf"^\| {name} \|.*`(.*hookit completion.*?)` \|$", _MANUAL, re.MULTILINE)[1]
        self._lines = home / "lines"
        (home / ".local/share/fish/generated_completions").mkdir(parents=True)  # or fish reads every man page
        (home / ".cache/fish/generated_completions").mkdir(parents=True)
        (home / "start").write_text(f"{recorder}\n{set_up.replace(chr(92), '')}\ntouch ~/lines\n")
        environment = {"HOME": str(home), "PATH": f"{Path(HOOKIT).parent}:{os.defpath}", "TERM": "dumb"}
        self._terminal, inside = pty.openpty()
        self._process = subprocess.Popen(
            [program, *arguments, "-i"], env=environment, preexec_fn=lambda: os.login_tty(inside)
        )
        os.close(inside)
        self.screen = ""
        os.write(self._terminal, b"source ~/start\n")
        self._wait(self._lines.exists)

    def complete(self, typed):
        """The command line after this text and a Tab."""
        before = self._lines.read_text()
        os.write(self._terminal, f"{typed}\t\x14".encode())
        self._wait(lambda: self._lines.read_text() != before)
        return self._lines.read_text().removeprefix(before).strip()

    def close(self):
        self._process.send_signal(signal.SIGKILL)
        self._process.wait()
        os.close(self._terminal)

    def _wait(self, condition):
        def has_come():
            while select.select([self._terminal], [], [], 0)[0]:
                self.screen += os.read(self._terminal, 65536).decode(errors="replace")
            return condition()

        try:
            until(has_come, 60)
        except AssertionError:
            raise AssertionError(self.screen) from None


@pytest.fixture(params=_SHELLS)
def shell(request, agent_dir):
    program = shutil.which(request.param, path=f"{_BIN}:{os.defpath}")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run tests/cli/completion/install")
    shell = Shell(request.param, program, agent_dir.parents[1])
    yield shell
    shell.close()


def offered(line):
    """What the command offers bash for the last word of this line."""
    words = {
        "_HOOKIT_COMPLETE": "bash_complete",
        "COMP_WORDS": f"hookit {line}",
        "COMP_CWORD": str(line.count(" ") + 1),
    }
    done = hookit(env=os.environ | words)
    assert (done.returncode, done.stderr) == (0, "")
    return [each.removeprefix("plain,") for each in done.stdout.split()]


def test_tab(shell):
    write_catalog(FILE, quiet=hook(description="Odd: a, b\n$(touch ran) \x1b[2J"), **{"x;touch ran": hook()})
    ProjectFile().approve()
    write_catalog(Path(".pi/hookit-drafts/use-pnpm.json"), a=hook())
    Path("shared.json").touch()
    completed = {
        "hookit expl": "hookit explain",
        "hookit check --stri": "hookit check --strict",
        "hookit disable local/": "hookit disable local/quiet",
        "hookit run --enable lo": "hookit run --enable local/quiet",
        "hookit setup claude cod": "hookit setup claude codex",
        "hookit adopt ": "hookit adopt use-pnpm",
        "hookit list --config sha": "hookit list --config shared.json",
        "hookit test sha": "hookit test shared.json",
    }
    assert {typed: shell.complete(typed) for typed in completed} == completed
    assert "Traceback" not in shell.screen
    assert not Path("ran").exists()


@pytest.mark.parametrize("command", ["setup", "doctor"])
def test_agents(command):
    assert offered(f"{command} ") == list(registrations())


def test_references_come_from_the_files_that_the_command_would_use(agent_dir, tmp_path, monkeypatch):
    write_catalog(agent_dir / "hookit.json", everywhere=hook())
    write_catalog(FILE, unapproved=hook())
    write_catalog(tmp_path / "other/.pi/hookit.json", other=hook())
    write_catalog(tmp_path / "managed/a.json", required=hook())
    monkeypatch.setenv("HOOKIT_MANAGED_DIR", str(tmp_path / "managed"))
    assert offered("enable ") == ["local/everywhere", "local/unapproved"]
    assert offered("remove un") == ["unapproved"]
    assert offered("disable --global ") == ["local/everywhere"]
    assert offered("enable --cwd ../other local/o") == ["local/other"]
    assert offered("enable --config ../other/.pi/hookit.json ") == ["local/other"]
    assert offered("explain --enable ") == ["local/everywhere", "local/required"]
    assert offered("test --config .pi/hookit.json --enable ") == ["local/unapproved"]
    assert offered("update ") == []


def test_the_starters():
    assert offered("install ") == ["hookit/starter"]
    assert offered("install hookit/starter ess") == ["essentials"]
    assert offered("install acme/policies ") == []


def test_a_broken_file_is_passed_over_in_silence(agent_dir):
    write_catalog(agent_dir / "hookit.json", sound=hook(), broken={})
    assert offered("enable ") == ["local/sound"]
    assert offered("run --enable ") == []


def test_it_runs_nothing_and_uses_up_no_notice(agent_dir, project):
    write_catalog(agent_dir / "hookit.json", kept=hook("touch ran", when="touch ran"), lost=hook())
    said("list")
    write_catalog(agent_dir / "hookit.json", kept=hook("touch ran", when="touch ran"))
    Path("mine.py").write_text("open('ran', 'w')")
    assert offered("run --actor a=mine:A --observer mine:B --enable ") == ["local/kept"]
    assert offered("disable ") == ["local/kept"]
    assert os.listdir(project) == ["mine.py"]
    assert "local/lost" in said("list")
