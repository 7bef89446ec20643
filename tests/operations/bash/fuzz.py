"""Fuzzes the parser: `python -m tests.operations.bash.fuzz --inputs 1000000`. It confines itself, so it needs Linux.

No input may make the parser raise or hang. A valid script that it accepts must give exactly its commands. A damaged
one is run in bash if the parser takes one of its markers for no command, and no marker that runs may be lost.
"""

import argparse
import collections
import contextlib
import itertools
import os
import random
import re
import select
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hookit_actors._operations.bash import ScriptTooComplex, expand_braces, nodes, parse, simple_commands
from hookit_actors._operations.bash.tree import Word
from tests.confinement import confine
from tests.operations.bash.generator import FRAGMENTS, MARKER, generate, mutate
from tests.operations.bash.oracles import BASH, lost_markers, programs, run_in_bash

# No path can be spelt from these: they have no slash, no tilde, and no digits or letters for an escape that gives one.
ALPHABET = [
    *FRAGMENTS,
    *["a", "x", "E", "1", "*", "?", ",", ":", "+", "v=", "g()", "||", " =~ ", " for v ", " done ", " coproc ", "<<'E'"],
    *["m1", " m2", ";m3 ", "\nm4\n", "$(m5)", "`m6`", "(m7)", "{ m8; }", " declare ", " function g ", "${y", "$y"],
]
_PARSING_SECONDS = 2  # of CPU, for one input
_RUNNING_SECONDS = 2

# As in `oracles.PRELUDE`, but markers are functions, which saves a fork for each. The substitution ends only when every
# process of the script has closed descriptor 200, so what runs in the background counts too.
_SERVING = r"""
for name in m{0..99}; do eval "$name() { printf '$name ' >&200; }"; done
command_not_found_handle() { [[ $1 != m+([0-9]) ]] || printf '%s ' "$1" >&200; }
enable -n . cd command exec hash kill popd pushd source suspend ulimit
y=abc FUNCNEST=5 PATH=$HOME/nothing
start='set -T; trap "((++steps < 400)) || exit" DEBUG; enable -n eval read trap enable'
while IFS= read -r -d '' script; do
    echo "$(eval "$start"$'\n'"$script" 200>&1 </dev/null >/dev/null 2>&1)"
done
"""


class ResidentBash:
    """Runs each script in a fork of one bash, which is several times as fast as starting one."""

    def __init__(self, folder):
        self._folder = folder
        self._start()

    def markers_run_by(self, script):
        """Empty if it takes too long."""
        self._process.stdin.write(script.encode() + b"\0")
        is_done = select.select([self._process.stdout], [], [], _RUNNING_SECONDS)[0]
        line = os.read(self._process.stdout.fileno(), 2**16) if is_done else b""
        if not line.endswith(b"\n"):
            self.close()
            self._start()
        for name in os.listdir(self._folder):
            os.unlink(self._folder / name)
        return line.decode(errors="replace").split()

    def close(self):
        with self._process:
            os.killpg(self._process.pid, signal.SIGKILL)  # It is not reaped yet, so the number is still its own.

    def _start(self):
        self._process = subprocess.Popen(
            [BASH, "--norc", "-O", "extglob", "-c", _SERVING, "script"],
            bufsize=0,
            cwd=self._folder,
            env={"HOME": str(self._folder), "LC_ALL": "C.UTF-8"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )


class Fuzzer:
    """Each `check_` method tries the input of one seed, and returns what is wrong, if anything."""

    def __init__(self, folder):
        self.counts = collections.Counter()
        self.script = ""
        self._folder = folder
        (folder / "resident").mkdir()
        self.bash = ResidentBash(folder / "resident")

    def check(self, seed):
        checks = (self.check_valid, self.check_damaged, self.check_damaged, self.check_fragments, self.check_noise)
        check = checks[seed % len(checks)]
        self.counts[check.__name__.removeprefix("check_")] += 1
        signal.setitimer(signal.ITIMER_VIRTUAL, _PARSING_SECONDS)
        try:
            return check(seed)
        except ScriptTooComplex:
            self.counts["too complex"] += 1
        except Exception as error:
            return repr(error)

    def check_valid(self, seed):
        self.script, markers = generate(seed)
        if any(command.broken for command in simple_commands(parse(self.script))):
            self.counts["valid but taken for broken"] += 1  # as is meant where bash's own reading is uncertain
            return self._compare_with_bash()
        found = set(programs(self.script)) - {":", "break", "declare"}
        return found != markers and f"the commands differ in {found ^ markers}"

    def check_damaged(self, seed):
        numbers = itertools.count(50)  # Damage may make a decoy run, so each becomes a marker.
        self.script = mutate(re.sub("decoy", lambda _: f"m{next(numbers)}", generate(seed).script), seed)
        return self._compare_with_bash()

    def check_fragments(self, seed):
        chance = random.Random(seed)
        self.script = "".join(chance.choices(ALPHABET, k=chance.randint(2, 16)))
        return self._compare_with_bash()

    def check_noise(self, seed):
        """Any bytes, and pieces repeated up to the limits. It could spell anything, so it is never run."""
        chance = random.Random(seed)
        pieces = [*chance.choices(ALPHABET, k=8), *chance.randbytes(8).decode(errors="surrogateescape"), "..", "/"]
        chance.shuffle(pieces)
        self.script = "".join(piece * (chance.randint(2, 80) if chance.random() < 0.03 else 1) for piece in pieces)
        for node in nodes(parse(self.script)):
            if isinstance(node, Word):
                expand_braces(node)

    def _compare_with_bash(self):
        script = self.script
        spelt = MARKER.findall(re.sub(r"""\\\n|['"\\]""", "", script))
        if not lost_markers(script, [[marker] for marker in spelt]):
            return None  # None would be lost even if all of them ran.
        ran = self.bash.markers_run_by(script)
        self.counts["run in bash"] += 1
        self.counts["markers that ran"] += len(ran)
        if ran and lost_markers(script, [[marker] for marker in ran]):
            lost = lost_markers(script, run_in_bash(script, self._folder))  # `eval` is not quite `bash -c`.
            return lost and f"{sorted(lost)} lost"
        return None


def _interrupt(*_):
    raise TimeoutError("the parser hangs")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--inputs", type=int, default=100_000)
    parser.add_argument("--first", type=int, default=0, help="the first input's seed")
    options = parser.parse_args()
    confine(seconds=300 + options.inputs / 20)
    signal.signal(signal.SIGVTALRM, _interrupt)
    findings = 0
    with tempfile.TemporaryDirectory() as folder:
        fuzzer = Fuzzer(Path(folder))
        with contextlib.closing(fuzzer.bash):
            for seed in range(options.first, options.first + options.inputs):
                if problem := fuzzer.check(seed):
                    findings += 1
                    print(f"Seed {seed}: {problem}: {fuzzer.script!r}", flush=True)
    seconds = time.process_time() + os.times().children_user + os.times().children_system
    counts = ", ".join(f"{name} {count:,}" for name, count in fuzzer.counts.items())
    print(f"{options.inputs:,} inputs ({counts}). {seconds:.0f} s of CPU. {findings} findings.")
    sys.exit(1 if findings else 0)


if __name__ == "__main__":
    main()
