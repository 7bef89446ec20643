"""Messages between the host and its own children: a length, then a marshalled value."""

import marshal
import socket
from collections import deque
from collections.abc import Callable
from typing import Any

from hookit_actors._process.loop import NO_SIGPIPE, Callback, Loop

HEADER = 4


def frame(message: Any) -> bytes:
    data = marshal.dumps(message)
    return len(data).to_bytes(HEADER) + data


class Channel:
    """Never blocks. `on_lost` is called once if the other side goes away."""

    def __init__(self, loop: Loop, sock: socket.socket, on_message: Callable[[Any], object], on_lost: Callback) -> None:
        self._loop, self._socket, self._on_message, self._on_lost = loop, sock, on_message, on_lost
        self._incoming = bytearray()
        self._outgoing: deque[memoryview] = deque()
        self._open = True
        sock.setblocking(False)
        loop.watch(sock.fileno(), read=self._read)

    def send(self, message: Any) -> None:
        if self._open:
            self._outgoing.append(memoryview(frame(message)))
            if len(self._outgoing) == 1 and not self._write():
                self._loop.watch(self._socket.fileno(), read=self._read, write=self._flush)

    def close(self) -> None:
        if self._open:
            self._open = False
            self._outgoing.clear()
            self._loop.watch(self._socket.fileno())
            self._socket.close()

    def _write(self) -> bool:
        try:
            while self._outgoing:
                self._outgoing[0] = self._outgoing[0][self._socket.send(self._outgoing[0], NO_SIGPIPE) :]
                if self._outgoing[0]:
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
            data = self._socket.recv(65536)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._lose()
        self._incoming += data
        while self._open and len(self._incoming) >= (end := HEADER + int.from_bytes(self._incoming[:HEADER])):
            message = marshal.loads(self._incoming[HEADER:end])
            del self._incoming[:end]
            self._on_message(message)

    def _lose(self) -> None:
        if self._open:
            self.close()
            self._on_lost()
