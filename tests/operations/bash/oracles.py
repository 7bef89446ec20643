"""What real bash makes of a script, and what the parser found in it."""

import re
import select
import shutil
import subprocess
import time

from hookit_actors._operations.bash import expand_braces, parse, simple_commands
from hookit_actors._operations.bash.tree import Text
from tests.operations.bash.generator import MARKER
from tests.support import end_group

BASH = shutil.which("bash")

# No program can be found, so each that bash tries comes to this handler, which logs its words. It replaces newlines,
# at which bash would split the write. The builtins that could do harm are off, and
# the trap ends loops that a mutation has made endless.
PRELUDE = r"""
command_not_found_handle() { local IFS=$'\37'; printf '%s\0' "${*//$'\n'/$'\36'}" >>"$LOG"; }
set -T
trap '((++steps < 400)) || exit' DEBUG
enable -n . cd command eval exec hash kill popd pushd source suspend trap ulimit enable
y=abc FUNCNEST=4 PATH=$HOME/nothing
"""


def bash_accepts(script):
    checked = subprocess.run([BASH, "-O", "extglob", "-n"], input=script.encode(), capture_output=True, env={})
    return checked.returncode == 0 and not checked.stderr  # An error in `[[ ]]` leaves the status 0.


def run_in_bash(script, folder, *, extglob=True):
    """The words of each program that bash tries to run. The script must name no path outside `folder`."""
    prelude = folder / "prelude"
    prelude.write_text(PRELUDE)
    log = folder / "log"
    log.write_bytes(b"")
    work = folder / "work"
    work.mkdir()
    with subprocess.Popen(
        [BASH, "--norc", "-O" if extglob else "+O", "extglob", "-c", "--", script, "script"],
        cwd=work,
        env={"BASH_ENV": str(prelude), "LOG": str(log), "HOME": str(work), "LC_ALL": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        # The pipe closes when all of the script has ended. What has not run by the deadline is only left unchecked.
        deadline = time.monotonic() + 2
        while select.select([process.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
            if not process.stdout.read1() or time.monotonic() > deadline:
                break
        end_group(process, after=deadline - time.monotonic())
    shutil.rmtree(work, ignore_errors=True)
    entries = log.read_bytes().decode(errors="replace").replace("\x1e", "\n").split("\0")
    return [entry.split("\x1f") for entry in entries[:-1]]


def programs(script):
    """The first word of each simple command."""
    return [command.words[0].literal for command in simple_commands(parse(script)) if command.words]


def lost_markers(script, ran):
    """The markers that ran, but that are neither a command's program nor in a command whose program is unknown."""
    found = set()
    unknown_text = ""
    for command in simple_commands(parse(script)):
        words = [expanded for word in command.words for expanded in expand_braces(word) or [word]]
        if command.broken or (words and words[0].literal is None):
            values = [assignment.value for assignment in command.assignments]
            targets = [redirection.target for redirection in command.redirections]
            unknown_text += " ".join(_spelling(word) for word in [*values, *words, *targets]) + " "
        elif words:
            found.add(words[0].literal)
    unknown_text = re.sub(r"\$?'?\\*x6d'?", "m", unknown_text)  # the generator's `$'\x6d'`, even with its quotes gone
    unknown_text = re.sub(r"[\"']|\\\n", "", unknown_text)
    markers = {words[0] for words in ran if MARKER.fullmatch(words[0])}
    # An expansion may finish a marker's name, as in `m5$((3))`.
    starts = tuple(re.findall(r"m[0-9]*(?=\$)", unknown_text))
    return {marker for marker in markers - found if marker not in unknown_text and not marker.startswith(starts)}


def _spelling(word):
    """A word's text as it is if its expansions are empty, and as it is written."""
    return "".join(part.text for part in word.parts if isinstance(part, Text)) + " " + word.source
