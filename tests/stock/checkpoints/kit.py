"""A throwaway project with real git, whose calls get checkpoints. The calls are never run: tests do the damage."""

import json
import os
import shutil
import stat
import subprocess
from pathlib import Path

from click.testing import CliRunner

from hookit_actors import ToolCall
from hookit_actors._cli.main import hookit
from hookit_actors.stock._checkpoints.calls import BeforeCall, SessionNotes
from hookit_actors.stock._checkpoints.location import store_folder
from hookit_actors.stock._checkpoints.pool import StorePool
from hookit_actors.stock._deadline import Deadline
from hookit_actors.testing import make_invocation
from tests.support import hook

SAVE = hook(None, actor="checkpoint", onFail="ask", timeout=60)
SCRIPT = "sh cleanup.sh"


def bash(command, id=None):
    return ToolCall("bash", {"command": command}, tool_call_id=id)


def notices(outcome):
    return [effect.message for effect in outcome.effects if effect.type == "present"]


def tree(folder, *, with_git=False):
    """Each file's bytes and executable bit, and each link's target."""
    found = {}
    for parent, folders, files in os.walk(folder):
        if not with_git and ".git" in folders:
            folders.remove(".git")
        for path in (Path(parent, name) for name in (*folders, *files)):
            name = str(path.relative_to(folder))
            if path.is_symlink():
                found[name] = os.readlink(path)
            elif path.is_file():
                found[name] = (path.read_bytes(), bool(path.stat().st_mode & stat.S_IXUSR))
    return found


class Project:
    def __init__(self, path, state_folder):
        self.path = path
        self.state_file = state_folder / "hookit-state.sqlite"
        self.store = store_folder(state_folder, str(path))
        self.memory = SessionNotes(0)
        path.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, name):
        return self.path / name

    def git(self, *arguments, cwd=""):
        settings = ["user.name=a", "user.email=a@example.invalid", "protocol.file.allow=always", "gc.auto=0"]
        command = ["git", *(word for each in settings for word in ("-c", each)), *map(str, arguments)]
        return subprocess.run(command, cwd=self / cwd, check=True, capture_output=True, text=True).stdout.strip()

    def write(self, files):
        for name, content in files.items():
            (self / name).parent.mkdir(parents=True, exist_ok=True)
            (self / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files=None, cwd=""):
        self.write(files or {})
        if not (self / cwd / ".git").exists():
            self.git("init", "-qb", "main", "--template=", cwd=cwd)
        self.git("add", "--all", cwd=cwd)
        self.git("commit", "-qm", "change", "--allow-empty", cwd=cwd)

    def delete(self, *names):
        for path in (self / name for name in names):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def read(self, name):
        return (self / name).read_text() if (self / name).exists() else None

    def tree(self):
        return tree(self.path)

    def save(self, call=SCRIPT, *, env=None, deadline=None, **options):
        """Take a checkpoint on this thread, with no Engine. Returns the Decision."""
        invocation = make_invocation(
            bash(call) if isinstance(call, str) else call,
            options=options,
            cwd=self.path,
            env={**os.environ, **(env or {})},
            state_file=self.state_file,
        )
        stores = StorePool()
        try:
            return BeforeCall(invocation, self.memory, stores, deadline or Deadline()).run()
        finally:
            stores.close()

    def hookit(self, command, *arguments, status=0, input=None):
        words = [command, "--cwd", self.path, "--state", self.state_file, *arguments]
        done = CliRunner().invoke(hookit, list(map(str, words)), input=input, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.output

    def undo(self, *arguments, status=0):
        return self.hookit("undo", "--yes", *arguments, status=status)

    def checkpoints(self):
        return json.loads(self.hookit("checkpoints", "--json"))["checkpoints"]

    def latest(self):
        return self.checkpoints()[0]["id"]

    def stored(self):
        return b"".join(path.read_bytes() for path in self.store.glob("checkpoints.sqlite*"))
