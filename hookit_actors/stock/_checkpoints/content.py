"""Reading a file's content in chunks, each of which is known by its digest."""

import contextlib
import hashlib
import os
import stat
import subprocess
from collections.abc import Iterable, Iterator
from typing import IO

CHUNK_BYTES = 2**18
_DIGEST_BYTES = 32


def digest_of(chunk: bytes) -> bytes:
    return hashlib.sha256(chunk).digest()


def split_digests(digests: bytes) -> list[bytes]:
    return [digests[start : start + _DIGEST_BYTES] for start in range(0, len(digests), _DIGEST_BYTES)]


def read_chunks(path: str, status: os.stat_result) -> Iterator[bytes]:
    """A file's content or a link's target. It follows no link, and waits for no pipe that has taken the file's name."""
    if stat.S_ISLNK(status.st_mode):
        yield os.fsencode(os.readlink(path))
    elif stat.S_ISREG(status.st_mode):
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            yield from _read_up_to(file, status.st_size)


def read_chunks_in_child(path: str, status: os.stat_result) -> Iterator[bytes]:
    """For a file that this process has open. Closing it here would drop the host's locks on it, such as SQLite's."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        ["/bin/cat", path], stdin=subprocess.DEVNULL, stdout=pipe, stderr=subprocess.DEVNULL
    ) as child:
        assert child.stdout
        size = 0
        for chunk in _read_up_to(child.stdout, status.st_size):
            size += len(chunk)
            yield chunk
    if size < status.st_size and child.returncode:
        raise OSError(f"{path} cannot be read")


def open_files() -> set[tuple[int, int]]:
    """The device and inode of each file that this process has open."""
    found = set()
    with contextlib.suppress(OSError):
        for name in os.listdir("/dev/fd"):
            with contextlib.suppress(OSError):
                status = os.fstat(int(name))
                found.add((status.st_dev, status.st_ino))
    return found


def _read_up_to(file: IO[bytes], size: int) -> Iterator[bytes]:
    """It stops at `size`, since a log may grow as fast as it is read."""
    while size > 0 and (chunk := file.read(min(size, CHUNK_BYTES))):
        size -= len(chunk)
        yield chunk


def rechunked(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut as `read_chunks` would cut them."""
    waiting = b""
    for piece in pieces:
        waiting += piece
        while len(waiting) >= CHUNK_BYTES:
            yield waiting[:CHUNK_BYTES]
            waiting = waiting[CHUNK_BYTES:]
    if waiting:
        yield waiting


def digests_of_file(path: str, status: os.stat_result) -> bytes | None:
    """None if it cannot be read."""
    with contextlib.suppress(OSError):
        return b"".join(map(digest_of, read_chunks(path, status)))
    return None


def is_same_kind(first_mode: int, second_mode: int) -> bool:
    """Whether both are links, or files with the same executable bit, and so on."""
    return stat.S_IFMT(first_mode) == stat.S_IFMT(second_mode) and not (first_mode ^ second_mode) & stat.S_IXUSR
