"""The two streams that lead to one client."""

import contextlib
import json
import os
import select
import threading
from collections.abc import Iterator
from queue import SimpleQueue
from typing import Self

from hookit_actors._process.threads import start_thread

_MAX_UNSENT_BYTES = 2**20
_FLUSH_TIMEOUT_SECONDS = 1.0


class Connection:
    """Use it in `with`, whose end waits until everything is sent. The file descriptors stay the caller's to close.

    Sending never blocks, since the Engine's threads send. A client that does not read is slowed down instead: while
    too much is unsent, no more of its lines are taken.
    """

    def __init__(self, read_fd: int, write_fd: int) -> None:
        self._read_fd = read_fd
        self._write_fd = write_fd
        for fd in (read_fd, write_fd):
            os.set_blocking(fd, True)  # A host's event loop may have made the pipe otherwise.
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()  # None ends the writer
        self._unsent_bytes = 0
        self._sent = threading.Condition()

    def __enter__(self) -> Self:
        self._writer = start_thread("writer", self._write_all)
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self._outbox.put(None)
        # A client that has sent SIGTERM may be waiting for this process, and reading nothing.
        self._writer.join(_FLUSH_TIMEOUT_SECONDS if error_type else None)

    def lines(self) -> Iterator[bytes]:
        """The client's lines that are not blank, until it closes its end."""
        with contextlib.suppress(ConnectionError), open(self._read_fd, "rb", closefd=False) as reader:
            for line in reader:
                if not line.isspace():
                    yield line
                with self._sent:
                    self._sent.wait_for(lambda: self._unsent_bytes <= _MAX_UNSENT_BYTES)

    def send(self, message: str) -> None:
        """Queue one message, which is JSON on one line. Any thread may call this."""
        line = f"{message}\n".encode()
        with self._sent:
            self._unsent_bytes += len(line)
        self._outbox.put(line)

    def notify(self, method: str, **params: object) -> None:
        self.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}))

    def is_abandoned(self) -> bool:
        """Whether nobody is left to read what is sent."""
        poller = select.poll()
        poller.register(self._write_fd, select.POLLOUT)
        return any(events & (select.POLLERR | select.POLLHUP) for _, events in poller.poll(0))

    def _write_all(self) -> None:
        while line := self._outbox.get():
            with contextlib.suppress(OSError):  # The client has gone, and `lines` is about to end.
                self._write(line)
            with self._sent:
                self._unsent_bytes -= len(line)
                self._sent.notify()

    def _write(self, line: bytes) -> None:
        unsent = memoryview(line)
        while unsent:
            written = os.write(self._write_fd, unsent)
            unsent = unsent[written:]


def take_standard_streams() -> Connection:
    """Keep stdin and stdout for the client, so that a custom actor's `print` or `input` cannot disturb it."""
    connection = Connection(os.dup(0), os.dup(1))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return connection
