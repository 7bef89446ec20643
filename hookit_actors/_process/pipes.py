"""The spawner's ends of a command's pipes. None of them ever blocks."""

import os
from collections.abc import Callable

from hookit_actors._process.loop import Callback, Loop
from hookit_actors._process.messages import CHUNK_BYTES

_LARGEST_PIPE_BYTES = 2**20


class InputPipe:
    """Writes a command's stdin. It asks for a chunk at a time, so that a large Event does not fill our memory."""

    def __init__(self, loop: Loop, fd: int, ask_for_chunk: Callback) -> None:
        self._loop = loop
        self._fd: int | None = fd
        self._ask_for_chunk = ask_for_chunk
        os.set_blocking(fd, False)

    def write(self, chunk: bytes | memoryview) -> None:
        """An empty chunk ends the input."""
        if self._fd is None or not chunk:
            self.close()
            return
        try:
            written = os.write(self._fd, chunk)
        except BlockingIOError:
            written = 0
        except BrokenPipeError:
            self.close()
            return
        if rest := memoryview(chunk)[written:]:
            self._loop.watch(self._fd, write=lambda: self.write(rest))
        else:
            self._loop.watch(self._fd)
            self._ask_for_chunk()

    def close(self) -> None:
        if self._fd is not None:
            self._loop.watch(self._fd)
            os.close(self._fd)
            self._fd = None


class OutputPipe:
    """Reads what a command writes, and passes it to `on_data`. It begins paused."""

    def __init__(self, loop: Loop, fd: int, on_data: Callable[[bytes], object]) -> None:
        self._loop = loop
        self._fd: int | None = fd
        self._on_data = on_data
        os.set_blocking(fd, False)

    @property
    def is_open(self) -> bool:
        return self._fd is not None

    def pause(self) -> None:
        if self._fd is not None:
            self._loop.watch(self._fd)

    def resume(self) -> None:
        if self._fd is not None:
            self._loop.watch(self._fd, read=lambda: self._read(CHUNK_BYTES))

    def finish(self) -> None:
        """Pass on all that the pipe holds now, and discard whatever comes later."""
        if self._read(CHUNK_BYTES):  # Most are empty, and a large read is slow even then.
            self._read(_LARGEST_PIPE_BYTES)
        self._on_data = lambda _: None

    def close(self) -> None:
        if self._fd is not None:
            self._loop.watch(self._fd)
            os.close(self._fd)
            self._fd = None

    def _read(self, size: int) -> bool:
        """Whether there was anything."""
        if self._fd is None:
            return False
        try:
            data = os.read(self._fd, size)
        except BlockingIOError:
            return False
        if data:
            self._on_data(data)
        else:
            self.close()
        return bool(data)
