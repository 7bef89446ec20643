"""The scripts that a Hook carries in its own entry.

Their text is part of the Catalog, so it is approved, pinned and sent to other machines with the rest of the Hook. Each
command unpacks a fresh copy for itself, which leaves no installed file for anyone to change or delete.
"""

import posixpath
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hookit_actors._model.text import printable, quoted

Scripts = Mapping[str, Sequence[str]]  # the lines of each script, by its path inside the folder

FOLDER_VARIABLE = "HOOKIT_SCRIPTS"
MAX_SCRIPT_BYTES = 100 * 1024  # they travel in the shell's argument, which Linux limits to 128 KiB

# A `when` that merely exits non-zero does not apply. So where the scripts cannot be unpacked, or a signal ends the
# subshell, the shell kills itself, which fails the Hook.
_WRAPPER = """\
hookit_die() {{ rm -rf "$HOOKIT_SCRIPTS"; kill -KILL $$; }}
HOOKIT_SCRIPTS=$(mktemp -d "${{TMPDIR:-/tmp}}/hookit-scripts.XXXXXXXX") || kill -KILL $$
export HOOKIT_SCRIPTS
trap 'rm -rf "$HOOKIT_SCRIPTS"' EXIT
trap hookit_die TERM
{unpack} || {{ echo "The Hook's scripts cannot be written to, or run from, $HOOKIT_SCRIPTS" >&2; hookit_die; }}
(:
{command}

)
hookit_status=$?
[ $hookit_status -le 128 ] || [ $hookit_status -ge 160 ] || hookit_die
exit $hookit_status
"""


def path_problem(path: str) -> str | None:
    """Why this cannot be a script's path, if it cannot."""
    if any(part in ("", ".", "..") for part in path.split("/")) or printable(path) != path:
        return 'must be a plain path inside the folder, such as "scan.py" or "lib/rules.sh"'
    return None


def script_problems(scripts: Any) -> Iterator[str]:
    """What is wrong with a Hook's `scripts` field. Each problem starts with the field's name."""
    if not isinstance(scripts, Mapping):
        yield 'scripts: must be an object such as {"scan.sh": ["line", …]}; only a flat file lists paths'
        return
    problems = [f"scripts.{quoted(path)}: {problem}" for path in scripts if (problem := _problem(path, scripts))]
    yield from problems
    if not problems and len(_unpack(scripts).encode(errors="replace")) > MAX_SCRIPT_BYTES:
        yield f"scripts: are larger than the limit of {MAX_SCRIPT_BYTES // 1024} KiB for one Hook"


def _problem(path: str, scripts: Mapping[str, Any]) -> str | None:
    lines = scripts[path]
    if not isinstance(lines, list | tuple) or not all(isinstance(line, str) for line in lines):
        return "must be a list of lines"
    if any("\0" in line for line in lines):
        return "holds a NUL character; a script is text"
    return path_problem(path)


def _in_folder(path: str) -> str:
    return f'"${FOLDER_VARIABLE}"/{shlex.quote(path)}'


def _unpack(scripts: Scripts) -> str:
    """A command that writes the scripts, and fails unless they can then be run."""
    steps = []
    folders = sorted({posixpath.dirname(path) for path in scripts} - {""})
    if folders:
        steps.append("mkdir -p " + " ".join(map(_in_folder, folders)))
    for path, lines in scripts.items():
        text = "".join(f"{line}\n" for line in lines)
        steps.append(f"printf %s {shlex.quote(text)} >{_in_folder(path)}")
    steps.append(f'chmod -R u+x "${FOLDER_VARIABLE}"')
    steps += [f"[ -x {_in_folder(path)} ]" for path in scripts]  # false on a file system that is mounted noexec
    return " && ".join(steps)


def with_scripts(command: str, scripts: Scripts) -> str:
    """What the shell runs for a `when` or `shell`: the command, with its scripts in `$HOOKIT_SCRIPTS` meanwhile."""
    if not scripts:
        return command
    return _WRAPPER.format(unpack=_unpack(scripts), command=command)
