"""The server's process: `python -P main.py OPTIONS`. A client starts it in the servers' folder.

Its stdin is the socket, and its stdout is its log. It runs as a script, since it has work to do before it imports
the package, which takes long on a busy machine.
"""

import contextlib
import fcntl
import gc
import json
import os
import signal
import socket
import sys
import threading

_LOG = 1
_SIGN_OF_LIFE_SECONDS = 0.2


def _take_socket() -> socket.socket:
    # What else is open was left so by the agent, which may be waiting for it to close.
    os.closerange(3, max(map(int, os.listdir("/dev/fd"))) + 1)
    taken = socket.socket(fileno=os.dup(0))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    return taken


def _touch_log_until(is_ready: threading.Event) -> None:
    """Tell the clients in the socket's queue that this server does not hang."""
    while not is_ready.wait(_SIGN_OF_LIFE_SECONDS):
        with contextlib.suppress(OSError):
            os.utime(_LOG)


def _main() -> None:
    gc.disable()
    # It must outlive the agent and its terminal. conda's Python, for one, cannot ask `posix_spawn` for that.
    with contextlib.suppress(PermissionError):  # It leads a process group already.
        os.setsid()
    own_socket = _take_socket()
    with contextlib.suppress(OSError):  # On a file system without locks, a hung server is replaced but not killed.
        fcntl.lockf(_LOG, fcntl.LOCK_EX | fcntl.LOCK_NB)  # `_client/recovery.py` finds this process by it.
    is_ready = threading.Event()
    threading.Thread(target=_touch_log_until, args=(is_ready,), name="hookit-start", daemon=True).start()

    from hookit_actors.hosts.agents._server.server import Server, ServerOptions

    gc.freeze()  # What the imports have made stays for good, so the collector need never look through it.
    gc.enable()
    server = Server(own_socket, ServerOptions(**json.loads(sys.argv[-1])))
    signal.signal(signal.SIGTERM, lambda *_: server.stop())
    server.run(on_ready=is_ready.set)


if __name__ == "__main__":
    _main()
