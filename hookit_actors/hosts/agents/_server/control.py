"""Asking the server about itself, and stopping it. Neither starts one."""

import contextlib
import json
import os
import signal
import time
from collections.abc import Iterator
from pathlib import Path

from hookit_actors import HookitError
from hookit_actors.hosts.agents._client import call, protocol
from hookit_actors.hosts.agents._common.answer import Json

_ANSWER_SECONDS = 5.0
_EXIT_SECONDS = 10.0


class NotAnswering(HookitError):
    def __init__(self, pid: int) -> None:
        super().__init__(f"The server (process {pid}) does not answer. Run `hookit server stop`.")
        self.pid = pid


def status() -> Json | None:
    """None if no server is running."""
    return _request("status")


def stop() -> int | None:
    """Returns the server's process id once it has gone, or None if none was running."""
    try:
        answer = _request("stop")
        if answer is None:
            return None
        pid = int(answer["pid"])
    except NotAnswering as error:
        pid = error.pid
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    deadline = time.monotonic() + _EXIT_SECONDS
    while _is_running(pid) and time.monotonic() < deadline:
        time.sleep(0.01)
    return pid


def _request(command: str) -> Json | None:
    request = protocol.request(
        installed=0, agent=protocol.CONTROL, event=command, cwd=b"/", environment={}, payload=b"{}"
    )
    folder = protocol.server_folder(protocol.agent_directory(dict(os.environb)))
    if not os.path.isdir(folder):
        return None
    with _inside(folder):
        connection = call.connect()
        if connection is None:
            return None
        connection.settimeout(min(_ANSWER_SECONDS, connection.gettimeout() or _ANSWER_SECONDS))
        try:
            answer = call.exchange(connection, request)
        except protocol.NoAnswer:
            # The socket took the connection, so the process that it was made for is still there.
            raise NotAnswering(int(Path(protocol.PID).read_text())) from None
    return None if answer is None else dict(json.loads(answer))


@contextlib.contextmanager
def _inside(folder: bytes) -> Iterator[None]:
    with contextlib.chdir(folder):
        try:
            call.enter(folder)
            yield
        except protocol.NoAnswer as error:
            raise HookitError(str(error)) from None


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    # In a container there may be nobody to reap it.
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return True
