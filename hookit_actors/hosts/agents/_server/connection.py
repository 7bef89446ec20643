"""The server's end of one connection. `_client/protocol.py` says what goes over it."""

import contextlib
import json
import os
import socket
import time

from hookit_actors import EventError, HookitError, Outcome, Pending
from hookit_actors.hosts.agents._client import protocol
from hookit_actors.hosts.agents._common.host import Request

_BEAT_SECONDS = 0.2
_PATIENCE_SECONDS = 30  # For a client that has stopped sending or reading.
_MAX_REQUEST_BYTES = 128 * 2**20  # An Event has at most 32 MiB, and some payloads hold a file several times.
_CHUNK = 1 << 16


class Connection:
    def __init__(self, stream: socket.socket) -> None:
        self._stream = stream
        self._stream.settimeout(_PATIENCE_SECONDS)
        self._received = bytearray()
        self._is_answered = False
        self._next_beat = time.monotonic() + _BEAT_SECONDS

    def receive(self) -> int:
        """Read the whole request. Returns when its client was installed."""
        while chunk := self._stream.recv(_CHUNK):
            if len(self._received) <= _MAX_REQUEST_BYTES:
                self._received += chunk
        return int(self._received[: self._received.index(b"\0")])

    def take(self) -> tuple[str, Request]:
        """The agent's name and its request. From here on, the client does not send it again."""
        self._stream.sendall(protocol.ALIVE)
        if len(self._received) > _MAX_REQUEST_BYTES:
            raise EventError(f"the payload is larger than the limit of {_MAX_REQUEST_BYTES // 2**20} MiB")
        header, _, payload = self._received.partition(b"\0\0")
        _, version, *fields = os.fsdecode(bytes(header)).split("\0")
        if version != protocol.VERSION.decode():
            raise HookitError("this agent is registered with an older install. The user must run `hookit setup`.")
        agent, event, parent_pid, cwd, *variables = fields
        request = Request(
            event=event,
            payload=json.loads(payload.decode(errors="replace")),
            cwd=cwd,
            environment=dict(variable.split("=", 1) for variable in variables if not variable.startswith("=")),
            parent_pid=int(parent_pid),
        )
        return agent, request

    def wait_for(self, pending: Pending) -> Outcome:
        """Meanwhile the client hears that we are alive. If the agent has killed it, the Evaluation is aborted."""
        while True:
            # The clock runs across Evaluations, since a patch of many files may take many short ones.
            if time.monotonic() >= self._next_beat:
                self._next_beat = time.monotonic() + _BEAT_SECONDS
                try:
                    self._stream.sendall(protocol.ALIVE)
                except OSError:
                    pending.abort()
            with contextlib.suppress(TimeoutError):
                return pending.result(_BEAT_SECONDS)

    def answer(self, output: bytes) -> None:
        self._finish(protocol.ANSWER + output)

    def fail(self, reason: str) -> None:
        self._finish(protocol.FAILURE + reason.replace("\0", "").encode(errors="replace"))

    def _finish(self, reply: bytes) -> None:
        if self._is_answered:
            return
        self._is_answered = True
        with contextlib.suppress(OSError):  # The client has gone, so nobody waits for this.
            self._stream.sendall(reply + protocol.END)
