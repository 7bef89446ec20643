"""A user's uncommitted work, of which no saved byte may be lost."""

import contextlib
import itertools
import shutil
import stat
from pathlib import Path

from hookit_actors.stock._checkpoints.records import PathState
from hookit_actors.stock._checkpoints.store import CheckpointStore, StoreError
from tests.campaign.points import filler_beside
from tests.campaign.rig import Violation
from tests.confinement import mount_disk
from tests.stock.checkpoints.kit import Project

DELETED = ("notes", ".env", "large.bin", "run.sh", "link", "clean.txt")
_DISK_MIB = 16
_TWO_CHUNKS = bytes(range(256)) * 1025


class Work(Project):
    """A git repository and its checkpoints, on a disk that is small enough to fill."""

    def __init__(self, board):
        self._filler = Path(filler_beside(board))
        disk = self._filler.parent
        disk.mkdir()
        mount_disk(disk, mib=_DISK_MIB)
        super().__init__(disk / "shop", disk / "state")
        self.commit({"app.py": "committed", "clean.txt": "committed and clean", ".gitignore": ".env"})
        self.write({"app.py": "staged"})
        self.git("add", "app.py")
        self._edits = itertools.count()
        self._promised = set()

    def edit(self):
        """Give every uncommitted file a content that it has never had."""
        edit = next(self._edits)
        self.write({name: f"{name} {edit}" for name in ("app.py", "notes/deep/plan.md", "notes/a", ".env", "run.sh")})
        self.write({"large.bin": _TWO_CHUNKS + b"%d" % edit, "clean.txt": "committed and clean"})
        (self / "run.sh").chmod(0o755)
        (self / "link").unlink(missing_ok=True)
        (self / "link").symlink_to(f"target {edit}")

    def make_room(self):
        self._filler.unlink(missing_ok=True)

    def promise(self, files):
        """The store must hold these from now on. They are a part of a `tree`."""
        self._promised |= {(name, file) for name, file in files.items() if name not in ("clean.txt", ".gitignore")}

    def undo_to(self, expected, *arguments):
        """With no fault, `hookit undo` must give exactly this tree."""
        try:
            self.undo(*arguments)
        except AssertionError as error:
            raise Violation(f"saved work is lost: undo says {str(error)[-200:]!r}") from None
        if names := differences(self.tree(), expected):
            raise Violation(f"saved work is lost: undo does not bring back {names}")

    def check_promises(self):
        if lost := self._promised - self._stored():
            self._promised -= lost
            raise Violation(f"saved work is lost: the store no longer has {sorted({name for name, _ in lost})}")

    def clear_store(self):
        """It is checked first."""
        try:
            self.check_promises()
        finally:
            self._promised.clear()
            shutil.rmtree(self.store, ignore_errors=True)

    def _stored(self):
        """Each file that is whole and in a checkpoint, as `tree` gives it."""
        found = set()
        with contextlib.closing(CheckpointStore(self.store)) as store, contextlib.suppress(StoreError), store.reading():
            checkpoints = store.checkpoints()
            for version in store.versions():
                if version.kind is PathState.SAVED and version.newest_holder(checkpoints):
                    content = b"".join(store.content(version))
                    is_link = stat.S_ISLNK(version.mode)
                    file = content.decode() if is_link else (content, bool(version.mode & stat.S_IXUSR))
                    found.add((str(Path(version.path).relative_to(self.path)), file))
        return found


def differences(first, second):
    """The names at which two trees differ."""
    return sorted(name for name in {*first, *second} if first.get(name) != second.get(name))
