"""A socket between the host and a helper process. Each message is its length and then its bytes."""

import contextlib
import socket
from collections import deque
from collections.abc import Callable

from hookit_actors._process.loop import NO_SIGPIPE, Callback, Loop

_HEADER_BYTES = 4
_READ_BYTES = 64 * 1024


class Channel:
    """One end of the socket. It never blocks, and calls `on_lost` once if the other end or a message is lost."""

    def __init__(
        self, loop: Loop, sock: socket.socket, on_message: Callable[[bytearray], object], on_lost: Callback
    ) -> None:
        self._loop = loop
        self._socket = sock
        self._on_message = on_message
        self._on_lost = on_lost
        self._incoming = bytearray()
        self._outgoing: deque[memoryview] = deque()
        self._is_open = True
        sock.setblocking(False)
        loop.watch(sock.fileno(), read=self._read)

    @property
    def is_receiving(self) -> bool:
        """Whether part of a message has arrived."""
        return bool(self._incoming)

    def send(self, message: bytes) -> None:
        if not self._is_open:
            return
        was_idle = not self._outgoing
        header = len(message).to_bytes(_HEADER_BYTES)
        if len(message) < _READ_BYTES:
            self._outgoing.append(memoryview(header + message))
        else:  # Copying it would hold the GIL.
            self._outgoing += (memoryview(header), memoryview(message))
        if was_idle and not self._write():
            self._loop.watch(self._socket.fileno(), read=self._read, write=self._flush)

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            self._outgoing.clear()
            self._loop.watch(self._socket.fileno())
            with contextlib.suppress(OSError):  # Unlike closing, this is felt even if a fork holds a copy.
                self._socket.shutdown(socket.SHUT_RDWR)
            self._socket.close()

    def _write(self) -> bool:
        """Send what the socket takes. False if some is left."""
        try:
            while self._outgoing:
                sent = self._socket.send(self._outgoing[0], NO_SIGPIPE)
                if sent < len(self._outgoing[0]):
                    self._outgoing[0] = self._outgoing[0][sent:]
                    return False
                self._outgoing.popleft()
        except BlockingIOError:
            return False
        except OSError:
            self._outgoing.clear()
            self._loop.call_soon(self._lose)
        return True

    def _flush(self) -> None:
        if self._write():
            self._loop.watch(self._socket.fileno(), read=self._read)

    def _read(self) -> None:
        try:
            self._pass_on_messages()
        except BaseException:  # Going on without one message could pass off a part of an output as all of it.
            self._lose()
            raise

    def _pass_on_messages(self) -> None:
        try:
            data = self._socket.recv(_READ_BYTES)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._lose()
        self._incoming += data
        while self._is_open:
            end = _HEADER_BYTES + int.from_bytes(self._incoming[:_HEADER_BYTES])
            if len(self._incoming) < end:
                break
            message = self._incoming[_HEADER_BYTES:end]
            del self._incoming[:end]
            self._on_message(message)

    def _lose(self) -> None:
        if self._is_open:
            self.close()
            self._on_lost()
