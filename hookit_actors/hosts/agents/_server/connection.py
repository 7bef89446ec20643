"""The server's end of one connection. `_client/protocol.py` says what goes over it."""

import contextlib
import json
import os
import socket
import threading
import time
from typing import Any

from hookit_actors import EventError, HookitError, Outcome, Pending
from hookit_actors.hosts.agents._client import protocol
from hookit_actors.hosts.agents._common.host import AgentRequest

_CLIENT_TIMEOUT_SECONDS = 30  # For a client that has stopped sending or reading.
_STEP_TIMEOUT_SECONDS = 120  # For our own work, such as loading a Catalog. Hooks have their own timeouts.
_MAX_REQUEST_BYTES = 128 * 2**20  # An Event has at most 32 MiB, and some payloads hold a file several times.
_CHUNK = 1 << 16


class ClientConnection:
    """One thread serves it, and the main thread sends its signs of life."""

    def __init__(self, stream: socket.socket) -> None:
        self._stream = stream
        self._stream.settimeout(_CLIENT_TIMEOUT_SECONDS)
        self._lock = threading.Lock()
        self._is_answered = False
        self._pending: Pending | None = None
        self._step_began = time.monotonic()

    def receive(self) -> tuple[str, AgentRequest, bytes]:
        """Read the whole request. Returns the agent's name, the request with an empty payload, and the raw payload."""
        received = bytearray()
        while chunk := self._stream.recv(_CHUNK):
            if len(received) <= _MAX_REQUEST_BYTES:
                received += chunk
        self._stream.sendall(protocol.ALIVE)  # From here on, the client does not send it again.
        if len(received) > _MAX_REQUEST_BYTES:
            raise EventError(f"the payload is larger than the limit of {_MAX_REQUEST_BYTES // 2**20} MiB")
        header, _, payload = received.partition(b"\0\0")
        version, *fields = os.fsdecode(bytes(header)).split("\0")
        if version != protocol.VERSION.decode():
            raise HookitError("its server is from another version.")
        agent, event, parent_pid, cwd, *variables = fields
        request = AgentRequest(
            event=event,
            payload={},
            cwd=cwd,
            environment=dict(variable.split("=", 1) for variable in variables if not variable.startswith("=")),
            parent_pid=int(parent_pid),
        )
        return agent, request, bytes(payload)

    def wait_for(self, pending: Pending) -> Outcome:
        """If the agent kills the client meanwhile, the Evaluation is aborted."""
        self._pending = pending
        try:
            return pending.result()
        finally:
            self._step_began = time.monotonic()
            self._pending = None

    def send_sign_of_life(self) -> None:
        """Never blocks. A connection whose thread is stuck sends none, so its client replaces the server."""
        pending = self._pending
        if pending is None and time.monotonic() - self._step_began > _STEP_TIMEOUT_SECONDS:
            return
        try:
            with self._lock, contextlib.suppress(BlockingIOError):
                if not self._is_answered:
                    os.write(self._stream.fileno(), protocol.ALIVE)  # `send` would wait for room.
        except OSError:
            if pending:
                pending.abort()

    def answer(self, output: bytes) -> None:
        self._finish(protocol.ANSWER + output)

    def fail(self, reason: str) -> None:
        self._finish(protocol.FAILURE + reason.replace("\0", "").encode(errors="replace"))

    def _finish(self, reply: bytes) -> None:
        with self._lock:
            if self._is_answered:
                return
            self._is_answered = True
        with self._stream, contextlib.suppress(OSError):  # The client has gone, so nobody waits for this.
            self._stream.sendall(reply + protocol.END)


def parse_payload(payload: bytes) -> dict[str, Any]:
    if not payload.strip():
        raise EventError("the agent sent an empty payload")
    try:
        value = json.loads(payload.decode("utf-8-sig", errors="replace"))
    except ValueError as error:
        raise EventError(f"the agent's payload is not valid JSON ({error})") from None
    except RecursionError:
        raise EventError("the agent's payload is nested too deep") from None
    if not isinstance(value, dict):
        raise EventError("the agent's payload is not a JSON object")
    return value
