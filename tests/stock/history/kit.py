import contextlib

import attrs

from hookit_actors import Engine, ToolCall
from hookit_actors.stock import History
from hookit_actors.stock._history.files import HistoryFiles
from hookit_actors.stock._history.reader import HistoryQuery, Reader
from hookit_actors.testing import make_record
from tests.support import catalog


def bash(command, id=None):
    return ToolCall("bash", {"command": command}, tool_call_id=id)


@contextlib.contextmanager
def recorded(path, **entries):
    """A session of these Hooks. Once the block has ended, all that it did is in the history."""
    with Engine(observers=[lambda: History(path)]) as engine:
        yield engine.session(catalog(**entries), cwd=path.parent, id="s")


def blocked(command, **changes):
    return attrs.evolve(make_record(bash(command), code=1), **changes)


def entries(path):
    return list(Reader(HistoryFiles(path)).entries(HistoryQuery(passes=True)))


def commands(path):
    return [entry.input["command"] for entry in entries(path)]


def on_disk(path):
    """The bytes of the database and of every file beside it."""
    return b"".join(each.read_bytes() for each in path.parent.glob(f"{path.name}*"))
