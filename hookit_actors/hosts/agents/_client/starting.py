"""Starting the server. The working directory is the server's folder.

The client makes the listening socket and hands it to the new process. So calls that come meanwhile wait in its queue,
and learn at once if the server dies as it starts.
"""

import _socket
import fcntl
import posix
import sys

from . import protocol
from .call import connect, seconds_in

_IDLE_SECONDS = 30 * 60
_QUEUE = 1024
# The server is no agent's, so it gets only what Python may need in order to run.
_INHERITED = (b"HOME", b"LANG", b"LC_ALL", b"LC_CTYPE", b"LD_LIBRARY_PATH", b"PYTHONUSERBASE")
# As `-m`, but the collector is off from the first import on. The module turns it on again.
_RUN_MODULE = "import gc, runpy, sys; gc.disable(); runpy.run_module(sys.argv.pop(1), run_name='__main__')"


class SocketLock:
    """Held while the socket is made or removed."""

    def __enter__(self) -> None:
        self._descriptor = posix.open(protocol.LOCK, posix.O_RDWR | posix.O_CREAT, 0o600)
        fcntl.flock(self._descriptor, fcntl.LOCK_EX)

    def __exit__(self, *_: object) -> None:
        posix.close(self._descriptor)


def start_server(agent_dir: bytes, installed: int) -> _socket.socket:
    """Returns a connection to the new server, or to one that another client has just started."""
    with SocketLock():
        if connection := connect():
            return connection
        if posix.access(protocol.SOCKET, posix.F_OK):
            posix.unlink(protocol.SOCKET)
        listener = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        try:
            listener.bind(protocol.SOCKET)
            posix.chmod(protocol.SOCKET, 0o600)
            listener.listen(_QUEUE)
            connection = connect()
            if connection is None:
                raise protocol.NoAnswer("its server's socket was removed. Try again.")
            pid = _spawn(listener, agent_dir, installed)
        finally:
            listener.close()
        with open(protocol.PID, "wb") as file:
            file.write(b"%d" % pid)
        return connection


def _spawn(listener: _socket.socket, agent_dir: bytes, installed: int) -> int:
    environment = {name: posix.environ[name] for name in _INHERITED if name in posix.environ}
    environment[b"PI_CODING_AGENT_DIR"] = agent_dir
    idle_seconds = seconds_in(b"HOOKIT_SERVER_IDLE", _IDLE_SECONDS)
    command = [sys.executable, "-P", "-c", _RUN_MODULE, "hookit_actors.hosts.agents", str(installed), str(idle_seconds)]
    # An agent waits until every copy of this process's pipes is closed, so the server gets none of them.
    descriptors = [
        (posix.POSIX_SPAWN_DUP2, listener.fileno(), 0),
        (posix.POSIX_SPAWN_OPEN, 1, protocol.LOG, posix.O_WRONLY | posix.O_CREAT | posix.O_TRUNC, 0o600),
        (posix.POSIX_SPAWN_DUP2, 1, 2),
    ]
    return posix.posix_spawn(sys.executable, command, environment, file_actions=descriptors, setsid=True, setsigmask=())


def why_it_ended() -> str:
    with open(protocol.LOG, "rb") as log:
        last_line = log.read().strip().rpartition(b"\n")[2].decode(errors="replace")
    return (
        f"its server cannot start ({last_line or 'it says nothing'}). "
        "The user must install hookit-actors again, and run `hookit doctor`."
    )
