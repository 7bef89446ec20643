"""The wire to the extension, which is private to the two of them.

A request is a line `ID METHOD JSON`, so that one whose JSON is beyond us can still be refused. Each line that we send
is a JSON object with a `type`.
"""

import contextlib
import json
import os
import threading
from collections.abc import Iterator


class Channel:
    """Takes stdin and stdout for itself, so that a custom actor's `print` or `input` cannot touch the wire."""

    def __init__(self) -> None:
        self._input, self._output = os.dup(0), os.dup(1)
        self._lock = threading.Lock()
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)

    def requests(self) -> Iterator[tuple[int, str, bytes]]:
        with contextlib.suppress(ConnectionError), open(self._input, "rb") as lines:
            for line in lines:
                if line.endswith(b"\n"):  # else Pi died in the middle of it
                    number, method, body = line.split(b" ", 2)
                    yield int(number), method.decode(), body

    def send(self, **message: object) -> None:
        """For any thread."""
        unsent = memoryview(json.dumps(message).encode() + b"\n")
        with self._lock, contextlib.suppress(ConnectionError):  # Pi has gone, and `requests` is about to end
            while unsent:
                unsent = unsent[os.write(self._output, unsent) :]
