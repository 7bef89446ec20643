"""The wire to the extension, which is private to the two of them.

A request is a line `ID METHOD JSON`, so that one whose JSON is beyond us can still be refused. Each line that we send
is a JSON object with a `type`.
"""

import asyncio
import contextlib
import json
import os
import sys
import threading
from collections.abc import AsyncIterator


class Channel:
    """Takes stdin and stdout for itself, so that a custom actor's `print` or `input` cannot touch the wire."""

    def __init__(self) -> None:
        self._input, self._output = os.dup(0), os.dup(1)
        self._lock = threading.Lock()
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)

    async def requests(self) -> AsyncIterator[tuple[int, str, bytes]]:
        reader = asyncio.StreamReader(limit=sys.maxsize)
        pipe = os.fdopen(self._input, "rb")
        await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), pipe)
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                number, method, body = (await reader.readuntil()).split(b" ", 2)
                yield int(number), method.decode(), body

    def send(self, **message: object) -> None:
        """For any thread."""
        unsent = memoryview(json.dumps(message).encode() + b"\n")
        with self._lock, contextlib.suppress(ConnectionError):  # Pi has gone, and `requests` is about to end
            while unsent:
                unsent = unsent[os.write(self._output, unsent) :]
