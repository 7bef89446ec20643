"""One project's checkpoints on disk. This is the stored format.

All of it is one SQLite database, so a checkpoint is there whole or not at all. Content is committed before the
checkpoint that needs it. What a crash leaves unused is dropped by `retention`.
"""

import contextlib
import fcntl
import json
import os
import shutil
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hookit_actors import HookitError
from hookit_actors.stock import _disk
from hookit_actors.stock._checkpoints.content import digest_of, split_digests
from hookit_actors.stock._checkpoints.records import Checkpoint, Omission, PathState, Undo, Version, WorkTree
from hookit_actors.stock._deadline import Deadline
from hookit_actors.stock._git.repository import Repository
from hookit_actors.stock._locks import lock_file
from hookit_actors.stock._sqlite import cause_of, is_damage

DATABASE_NAME = "checkpoints.sqlite"
_VERSION = 1
_LOCK_POLL_SECONDS = 0.005

# `versions` has the fields of Version, with the path as bytes. `details` has the rest of a Checkpoint's, as JSON.
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE settings AS SELECT '{{}}' AS options;
CREATE TABLE checkpoints (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL, time REAL NOT NULL, details TEXT NOT NULL
);
CREATE TABLE versions (
    path BLOB NOT NULL,
    kind TEXT NOT NULL,
    mode INTEGER NOT NULL,
    size INTEGER NOT NULL,
    chunks BLOB NOT NULL,
    stamp TEXT,
    changed_at REAL NOT NULL,
    is_ignored INTEGER NOT NULL,
    is_staged INTEGER NOT NULL,
    omission TEXT,
    first INTEGER NOT NULL,
    until INTEGER,
    id INTEGER PRIMARY KEY
);
CREATE INDEX versions_by_path ON versions (path);
CREATE INDEX versions_by_end ON versions (until);
CREATE TABLE chunks (digest BLOB NOT NULL UNIQUE, data BLOB NOT NULL);
PRAGMA user_version = {_VERSION};
COMMIT;
"""
_CONNECTION_SETTINGS = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA journal_size_limit = 1048576;
PRAGMA wal_autocheckpoint = 256;
PRAGMA secure_delete = ON;  -- An expired .env must not stay in the free space. Only some builds have this by default.
"""
_ADD_VERSION = f"INSERT INTO versions VALUES ({', '.join('?' for _ in Version._fields)})"


class StoreError(HookitError):
    """The store cannot be used. The text says why."""


class StoreSetAside(StoreError):
    """The database was damaged. The next writer starts a new one."""


class Current(NamedTuple):
    """The Versions that have not ended, by path."""

    files: dict[str, Version]
    staged: dict[str, Version]

    def like(self, version: Version) -> dict[str, Version]:
        return self.staged if version.is_staged else self.files


class CheckpointStore:
    """One thread at a time may use it, inside `writing` or `reading`. Those raise StoreError."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._database = folder / DATABASE_NAME
        self._open_connection: sqlite3.Connection | None = None
        self._inode = 0
        self._current: Current | None = None
        self._data_version = 0  # SQLite changes it when another connection writes.

    def exists(self) -> bool:
        return _disk.exists(self._database)

    def size(self) -> int:
        """The database's bytes, once its journal has been written into it."""
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(self._connection.execute(query).fetchone()[0])

    @contextlib.contextmanager
    def writing(self, deadline: Deadline) -> Iterator[None]:
        """Keep every other writer out, of this process or another. It makes the store if there is none."""
        with self._explaining_errors(), self._locked(deadline):
            try:
                self._connect(create=True)
                yield
            except BaseException as error:
                self.close()
                if is_damage(error):
                    raise StoreSetAside(f"the checkpoints were damaged, and are now in {self._set_aside()}") from error
                raise

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """See the store as it is at one moment. This waits for no writer, and holds none up."""
        with self._explaining_errors():
            self._connect(create=False)
            with self._connection:
                self._connection.execute("BEGIN")
                yield

    def close(self) -> None:
        self._current = None
        if self._open_connection is not None:
            self._open_connection.close()
            self._open_connection = None

    def clear(self) -> None:
        """Delete everything but the lock, for which another process may be waiting."""
        with self._explaining_errors(), self._locked(Deadline()):
            self.delete_database()
            for damaged in self.folder.glob(f"{DATABASE_NAME}-damaged-*"):
                damaged.unlink()

    def delete_database(self) -> None:
        self.close()
        self.delete_shadows()
        for suffix in ("", "-wal", "-shm", "-journal"):
            Path(f"{self._database}{suffix}").unlink(missing_ok=True)

    def shadow_folder(self, name: str) -> Path:
        """A place for a git Shadow, which is only a cache."""
        return self.folder / f"shadow-{name}"

    def delete_shadows(self) -> None:
        for folder in self.folder.glob("shadow-*"):
            shutil.rmtree(folder, ignore_errors=True)

    # Reading

    def options(self) -> dict[str, Any]:
        """The `with` of the Hook that took the latest checkpoint."""
        return dict(json.loads(self._connection.execute("SELECT options FROM settings").fetchone()[0]))

    def checkpoints(self) -> list[Checkpoint]:
        """The newest first."""
        return [_checkpoint(*row) for row in self._connection.execute("SELECT * FROM checkpoints ORDER BY number DESC")]

    def versions(self) -> list[Version]:
        """The oldest first."""
        return self._versions("TRUE")

    def versions_of(self, path: str) -> list[Version]:
        return self._versions("path = ?", os.fsencode(path))

    def ended_since(self, checkpoint: Checkpoint) -> list[Version]:
        return self._versions("until > ?", checkpoint.number)

    def current(self) -> Current:
        data_version = self._connection.execute("PRAGMA data_version").fetchone()[0]
        if self._current is None or data_version != self._data_version:
            self._data_version = data_version
            self._current = Current({}, {})
            for version in self._versions("until IS NULL"):
                self._current.like(version)[version.path] = version
        return self._current

    def content(self, version: Version) -> Iterator[bytes]:
        for digest in split_digests(version.chunks):
            row = self._connection.execute("SELECT data FROM chunks WHERE digest = ?", (digest,)).fetchone()
            if row is None or digest_of(row[0]) != digest:
                raise StoreError("its saved content is missing or damaged")
            yield row[0]

    # Writing

    def add_chunk(self, digest: bytes, chunk: bytes) -> bool:
        """Return whether it is new. It lasts only after `commit_chunks`."""
        if not self._connection.in_transaction:
            self._connection.execute("BEGIN IMMEDIATE")
        return self._connection.execute("INSERT OR IGNORE INTO chunks VALUES (?, ?)", (digest, chunk)).rowcount > 0

    def commit_chunks(self) -> None:
        self._connection.commit()

    def abandon_chunks(self) -> None:
        self._connection.rollback()

    def add_checkpoint(
        self,
        checkpoint: Checkpoint,
        *,
        begun: Collection[Version],
        ended: Collection[Version],
        restamped: Collection[Version],
        options: Mapping[str, Any],
    ) -> Checkpoint:
        """Return it with its id, number and time."""
        connection = self._connection
        current = self.current()
        checkpoint = checkpoint._replace(id=os.urandom(4).hex(), time=time.time())
        # New Versions must outlast a power cut, as the call's damage may. Waiting for the disk is slow otherwise.
        connection.execute(f"PRAGMA synchronous = {'FULL' if begun else 'NORMAL'}")
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            row = (checkpoint.id, checkpoint.time, _details(checkpoint))
            number = connection.execute("INSERT INTO checkpoints VALUES (NULL, ?, ?, ?)", row).lastrowid or 0
            connection.execute("UPDATE settings SET options = ?1 WHERE options != ?1", (json.dumps(dict(options)),))
            connection.executemany("UPDATE versions SET until = ? WHERE id = ?", ((number, each.id) for each in ended))
            connection.executemany("UPDATE versions SET stamp = ? WHERE id = ?", ((v.stamp, v.id) for v in restamped))
            next_id = connection.execute("SELECT coalesce(max(id), 0) + 1 FROM versions").fetchone()[0]
            added = [each._replace(first=number, until=None, id=id) for id, each in enumerate(begun, next_id)]
            connection.executemany(_ADD_VERSION, ((os.fsencode(each.path), *each[1:]) for each in added))
        connection.execute("PRAGMA synchronous = NORMAL")
        for version in ended:
            del current.like(version)[version.path]
        for version in (*restamped, *added):
            current.like(version)[version.path] = version
        return checkpoint._replace(number=number)

    def drop_checkpoints(self, *, before: float) -> None:
        self._connection.execute("DELETE FROM checkpoints WHERE time < ?", (before,))

    def drop_versions(self, versions: Iterable[Version]) -> None:
        self._change_versions("DELETE FROM versions WHERE id = ?", versions)

    def evict(self, versions: Iterable[Version]) -> None:
        """Give up their content. The checkpoints that had them now leave those paths out."""
        changes = f"kind = '{PathState.LEFT_OUT}', omission = '{Omission.EVICTED}', chunks = x''"
        self._change_versions(f"UPDATE versions SET {changes} WHERE id = ?", versions)

    def drop_unused_chunks(self) -> None:
        connection = self._connection
        used = {
            digest
            for (chunks,) in connection.execute("SELECT chunks FROM versions")
            for digest in split_digests(chunks)
        }
        unused = [row for row in connection.execute("SELECT digest FROM chunks") if row[0] not in used]
        for start in range(0, len(unused), 64):  # In small steps, since the journal needs room too.
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                connection.executemany("DELETE FROM chunks WHERE digest = ?", unused[start : start + 64])
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def _change_versions(self, statement: str, versions: Iterable[Version]) -> None:
        self._current = None
        with self._connection as connection:
            connection.execute("BEGIN IMMEDIATE")
            connection.executemany(statement, ((version.id,) for version in versions))

    def _versions(self, condition: str, *parameters: object) -> list[Version]:
        rows = self._connection.execute(f"SELECT * FROM versions WHERE {condition} ORDER BY id", parameters)
        return [_version(row) for row in rows]

    # The files

    @property
    def _connection(self) -> sqlite3.Connection:
        assert self._open_connection, "use the store inside `writing` or `reading`"
        return self._open_connection

    def _connect(self, *, create: bool) -> None:
        """Connect to the database that now has the name. Another process may have cleared the last one."""
        if create and not self.exists():
            self.delete_database()  # The journal of a deleted database would damage the new one.
            self._database.touch(0o600)
        inode = self._database.stat().st_ino
        if self._open_connection is not None and inode == self._inode:
            return
        self.close()
        self._inode = inode
        address = f"{self._database.as_uri()}?mode=rw"
        self._open_connection = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
        version = self._connection.execute("PRAGMA user_version").fetchone()[0]
        if version > _VERSION:
            self.close()
            raise StoreError(f"it has version {version} of the format, which needs a later hookit-actors")
        if version == 0 and not create:  # Its first writer has only just begun, or was killed.
            self.close()
            self._open_connection = sqlite3.connect(":memory:", isolation_level=None)
            self._inode = 0
        if version == 0:
            self._connection.executescript(_SCHEMA)
        self._connection.executescript(_CONNECTION_SETTINGS)

    def _set_aside(self) -> Path:
        """The next checkpoint starts a new one. This one may still hold the only copy of something."""
        damaged = Path(f"{self._database}-damaged-{time.time_ns()}")
        with contextlib.suppress(FileNotFoundError):
            os.rename(f"{self._database}-wal", f"{damaged}-wal")
        return self._database.rename(damaged)

    @contextlib.contextmanager
    def _locked(self, deadline: Deadline) -> Iterator[None]:
        if not self.folder.is_dir():
            _make_private_folder(self.folder)
            gitignore = self.folder.with_name(".gitignore")  # A store holds `.env` files, and may lie in a repository.
            gitignore.touch(0o600)
            gitignore.write_text("*\n")
        with lock_file(self.folder / "lock") as descriptor:
            while not _try_lock(descriptor):
                deadline.check()
                time.sleep(_LOCK_POLL_SECONDS)
            yield

    @contextlib.contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:  # That is the caller's output, and no file of the store.
            raise
        except (sqlite3.Error, OSError, json.JSONDecodeError) as error:
            raise StoreError(
                f"{self._database} cannot be used: {cause_of(error, expected='store of checkpoints')}"
            ) from error


def stores_beside(folder: Path) -> list[Path]:
    """The folders of the other projects' stores."""
    return [path.parent for path in folder.parent.glob(f"*/{DATABASE_NAME}") if path.parent != folder]


def _make_private_folder(folder: Path) -> None:
    if not folder.parent.is_dir():
        _make_private_folder(folder.parent)
    folder.mkdir(0o700, exist_ok=True)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _details(checkpoint: Checkpoint) -> str:
    work_trees = [
        {**each.repository._asdict(), "commit": each.commit, "is_other": each.is_other}
        for each in checkpoint.work_trees
    ]
    details = {
        "scope": sorted(checkpoint.scope),
        "work_trees": work_trees,
        "roots": checkpoint.roots,
        "private_folders": dict(checkpoint.private_folders),
        "agent": checkpoint.agent,
        "call": checkpoint.call,
        "undo": checkpoint.undo and checkpoint.undo._asdict(),
    }
    return json.dumps(details)


def _checkpoint(number: int, id: str, taken_at: float, details_json: str) -> Checkpoint:
    details = json.loads(details_json)
    work_trees = tuple(
        WorkTree(Repository(each["top"], each["git_dir"], each["common_dir"]), each["commit"], each["is_other"])
        for each in details["work_trees"]
    )
    return Checkpoint(
        scope=frozenset(details["scope"]),
        work_trees=work_trees,
        roots=tuple(details["roots"]),
        private_folders=details["private_folders"],
        agent=details["agent"],
        call=details["call"],
        undo=details["undo"] and Undo(**details["undo"]),
        time=taken_at,
        id=id,
        number=number,
    )


def _version(row: tuple[Any, ...]) -> Version:
    stored = Version(*row)
    return stored._replace(
        path=os.fsdecode(stored.path),
        kind=PathState(stored.kind),
        is_ignored=bool(stored.is_ignored),
        is_staged=bool(stored.is_staged),
        omission=Omission(stored.omission) if stored.omission else None,
    )
