"""What reaches a terminal."""

import contextlib
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.cli.kit import FILE, bash, lines, said
from tests.support import HOOKIT, hook, write_catalog

NASTY = "x\x1b]0;title\x07\x1b[2K]\r\x9b1A\u202e\x08"
COMMANDS = [
    "init",
    "setup",
    "doctor",
    "trust",
    "list",
    "actors",
    "enable",
    "disable",
    "check",
    "explain",
    "test",
    "backtest",
    "run",
    "bench",
    "allow",
    "checkpoints",
    "undo",
    "log",
    "import",
    "adopt",
    "install",
    "update",
    "remove",
    "schema",
    "completion",
    "serve",
    "server",
    "pi",
]


def in_terminal(*arguments, **env):
    ours, theirs = os.openpty()
    streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
    shown = b""
    with subprocess.Popen([HOOKIT, *arguments], env={**os.environ, "NO_COLOR": "", **env}, **streams):
        os.close(theirs)
        with contextlib.suppress(OSError):
            while data := os.read(ours, 65536):
                shown += data
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


def test_colour_follows_the_terminal_and_no_color():
    said("init")
    assert "\x1b[32m" in in_terminal("list")
    assert "\x1b" not in in_terminal("list", NO_COLOR="1") + said("list")


def test_a_warning_from_the_engines_threads_obeys_no_color():
    write_catalog(Path("h.json"), a=hook(when="command -v no-such-program"))
    Path("e.jsonl").write_text(lines(bash("ls")))
    shown = in_terminal("run", "--config", "h.json", "e.jsonl", NO_COLOR="1")
    assert "warning:" in shown
    assert "\x1b" not in shown


@pytest.mark.slow
def test_no_control_code_gets_through(repository):
    entries = {
        NASTY: hook(f"echo '{NASTY}'; exit 1", description=NASTY, when=f"echo '{NASTY}'", showOutput=True),
        f"{NASTY}2": hook(filter={NASTY: NASTY, "command": f"y{NASTY}"}),
        "set": {"description": NASTY, "preset": [f"local/no{NASTY}", f"a/b/{NASTY}"]},
    }
    repo = repository("a/b")
    repo.publish(**entries)
    repo.publish(f"{NASTY}.json", **{f"{NASTY}3": hook(event=NASTY)})
    write_catalog(FILE, **entries)
    Path("c.jsonl").write_text(lines(bash(NASTY, expect="pass", name=NASTY, session=NASTY)))
    for arguments in (
        ["trust", "-y"],
        ["list"],
        ["check"],
        *([command, "c.jsonl"] for command in ("run", "explain", "test")),
        ["install", "a/b"],
        ["install", "a/b", "set", "-y"],
        ["disable", f"local/{NASTY}"],
        ["remove", f"local/{NASTY}", "-y"],
        ["remove", f"no{NASTY}"],
    ):
        shown = in_terminal(*arguments)
        assert "title" in shown, arguments
        assert re.sub(r"\x1b\[\d+m|\n", "", shown).isprintable(), arguments


def test_the_help_lists_every_command():
    assert re.findall(r"^  (\w+)  ", said("--help"), re.MULTILINE) == COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.slow
def test_help_has_examples(command):
    assert f"hookit {command}" in said(command, "--help").partition("Examples:")[2]
