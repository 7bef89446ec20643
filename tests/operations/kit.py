"""Reading and matching calls directly, with no Engine. The commands are only ever data."""

from hookit_actors._operations.call_view import CallView
from hookit_actors._operations.match import compile_match
from hookit_actors._operations.operation import Surroundings
from hookit_actors._operations.reading import read_operations

HERE = Surroundings(cwd="/home/me/shop", home="/home/me", tmpdir="/tmp", project="/home/me/shop")


def read(call, surroundings=HERE, **options):
    """A call is a script, or a tool's name and input."""
    tool, tool_input = ("bash", {"command": call}) if isinstance(call, str) else call
    return read_operations(tool, tool_input, surroundings, **options)


def effects(call):
    """Each path with r, w or d before it. The project's are relative."""
    found = []
    for operation in read(call):
        written = [path for path in operation.writes if path not in operation.deletes]
        for letter, paths in {"r": operation.reads, "w": written, "d": operation.deletes}.items():
            found += [f"{letter}:{path.replace(HERE.cwd + '/', '').replace(HERE.cwd, '.')}" for path in paths]
    return " ".join(dict.fromkeys(found))


def matched(match, call, surroundings=HERE, disk=None, excepted=(), **options):
    operations = read(call, surroundings, disk=disk)
    return compile_match(match, excepted).apply(CallView(operations, surroundings, disk=disk, **options))


def misjudged(match, hits, misses, **options):
    """The calls on which the match gives the wrong answer."""
    missed = [call for call in hits if not matched(match, call, **options).holds]
    return missed + [call for call in misses if matched(match, call, **options).holds]
