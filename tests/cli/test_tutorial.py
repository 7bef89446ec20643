"""The tutorial, followed word for word."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.cli.kit import FILE, in_force, reported
from tests.support import HOOKIT, ROOT

STEP = re.compile(r"```console\n(.*?)```|[Rr]eplace `([^`]*)` with(?: `([^`]*)`|:\s+```jsonc\n(.*?)```)", re.DOTALL)
COMMAND = re.compile(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)


def run(command):
    env = {**os.environ, "PATH": f"{Path(HOOKIT).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        command.replace("\n> ", "\n") + "pwd >&2", shell=True, env=env, capture_output=True, text=True
    )
    os.chdir(done.stderr.removesuffix("\n"))
    return done.stdout


@pytest.mark.slow
def test_the_tutorial():
    for console, old, word, block in STEP.findall((ROOT / "docs/tutorial.md").read_text()):
        if old:
            assert FILE.read_text().count(old) == 1
            FILE.write_text(FILE.read_text().replace(old, word or block))
        for command, shown in COMMAND.findall(console):
            pattern = re.sub(r"(?m)^…\\\n", r"(?s:.*)", re.escape(shown)).replace("…", ".*")
            assert re.fullmatch(pattern, output := run(command)), command + output
    assert "local/own-changes" in in_force()


def test_the_page_of_starter_hooks_lists_each_with_its_presets():
    entries = {each["ref"].rpartition("/")[2]: each for each in reported("install", "hookit/starter")["entries"]}
    rows = re.findall(r"^\| `(.*?)` \|(.*?)\|", (ROOT / "docs/starter-hooks.md").read_text(), re.MULTILINE)
    assert {name: set(re.findall(r"\w+", presets)) for name, presets in rows} == {
        name: {other for other in entries if entry["ref"] in entries[other].get("preset", ())}
        for name, entry in entries.items()
        if "event" in entry
    }
