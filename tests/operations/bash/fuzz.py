"""A fuzz target for atheris, run by hand: `python -m tests.operations.bash.fuzz MODE -max_total_time=60`.

- `text` parses any bytes and runs nothing. It looks for exceptions and hangs.
- `bash` spells scripts from harmless fragments, runs each in bash, and looks for commands that the parser lost.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import atheris

import hookit_actors

# Only the parser is to be instrumented, so it is imported anew after the rest.
for name in [name for name in sys.modules if name.startswith(f"{hookit_actors.__name__}._operations.bash")]:
    del sys.modules[name]
with atheris.instrument_imports():
    from hookit_actors._operations.bash import ScriptTooComplex, expand_braces, nodes, parse
    from hookit_actors._operations.bash.tree import Word

from tests.operations.bash.generator import FRAGMENTS  # noqa: E402
from tests.operations.bash.oracles import lost_markers, run_in_bash  # noqa: E402

# No path can be spelt from these: they have no slash, no tilde, and no digits or letters for an escape that gives one.
ALPHABET = [
    *FRAGMENTS,
    *["a", "x", "E", "1", "*", "?", ",", ":", "+", "v=", "g()", "||", " =~ ", " for v ", " done ", " coproc ", "<<'E'"],
    *["m1", " m2", ";m3 ", "\nm4\n", "$(m5)", "`m6`", "(m7)", "{ m8; }", " declare ", " function g ", "${y", "$y"],
]


def parse_text(data):
    with contextlib.suppress(ScriptTooComplex):
        for node in nodes(parse(data.decode(errors="surrogateescape"))):
            if isinstance(node, Word):
                expand_braces(node)


def compare_with_bash(data, folder):
    script = "".join(ALPHABET[byte % len(ALPHABET)] for byte in data)
    with contextlib.suppress(ScriptTooComplex):
        lost = lost_markers(script, run_in_bash(script, folder))
        assert not lost, f"{lost} lost in {script!r}"


def main():
    program, mode, *options = sys.argv
    with tempfile.TemporaryDirectory() as folder:
        targets = {"text": parse_text, "bash": lambda data: compare_with_bash(data, Path(folder))}
        atheris.Setup([program, "-timeout=20", *options], targets[mode])
        atheris.Fuzz()


if __name__ == "__main__":
    main()
