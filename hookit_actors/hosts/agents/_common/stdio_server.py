"""Starting an agent as a server, to ask it about its own settings."""

import contextlib
import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator
from typing import IO

from hookit_actors import HookitError

_TIMEOUT_SECONDS = 60


@contextlib.contextmanager
def stdio_server(command: list[str]) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Yield its input and its output. It ends when its input is closed, and is killed if all that takes too long."""
    if shutil.which(command[0]) is None:
        raise HookitError(f"`{command[0]}` is not on PATH")
    process = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # What is on PATH is often a script, with the real program as its child.
    )
    assert process.stdin
    assert process.stdout
    deadline = threading.Timer(_TIMEOUT_SECONDS, os.killpg, (process.pid, signal.SIGKILL))
    deadline.start()
    try:
        with process:
            yield process.stdin, process.stdout
    finally:
        deadline.cancel()
