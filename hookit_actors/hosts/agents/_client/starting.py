"""Starting a server. The working directory is the servers' folder.

The client makes the listening socket and hands it to the new process. So calls that come meanwhile wait in its queue,
and learn at once if the server dies as it starts. Where a sandbox forbids listening, the new process is handed a
connection instead, and answers that one call.
"""

import _socket
import contextlib
import json
import os
import posix
import sys

from . import protocol
from .link import ServerLink, connect, connected_socket
from .recovery import start_lock
from .world import install_stamp

_IDLE_SECONDS = 30 * 60
_QUEUE = 1024
_LOG_TAIL_BYTES = 4096
# The server is no agent's, so it gets only what Python may need in order to run.
_INHERITED = (b"HOME", b"LANG", b"LC_ALL", b"LC_CTYPE", b"LD_LIBRARY_PATH", b"PYTHONUSERBASE")
_SERVER_SCRIPT = os.path.join(os.path.dirname(os.path.dirname(__file__)), "_server", "main.py")


def start_server(world: str, *, script: str, agent_dir: bytes, state_dir: bytes) -> ServerLink:
    """Return a link to the new server, or to one that another client has just started."""
    options = {
        "world": world,
        "client_script": script,
        "install_stamp": install_stamp(script),
        "state_dir": os.fsdecode(state_dir),
        "idle_seconds": protocol.seconds_in(b"HOOKIT_SERVER_IDLE", _IDLE_SECONDS),
    }
    with start_lock(), contextlib.ExitStack() as cleanup:
        if link := connect(world):
            return link
        # The socket gets its name last, so that nobody waits on it if this client is suspended before the spawn.
        unnamed = f"{world}.{os.getpid()}.new"
        cleanup.callback(_remove, unnamed)
        try:
            servers_end = _listen(unnamed)
        except PermissionError:
            our_end, servers_end = _socket.socketpair()
            inode = None
        else:
            our_end = connected_socket(unnamed)
            inode = os.stat(unnamed).st_ino
        cleanup.callback(servers_end.close)
        _spawn(servers_end, world + protocol.LOG, agent_dir, json.dumps(options | {"socket_inode": inode}))
        if inode is not None:
            os.rename(unnamed, world + protocol.SOCKET)
        return ServerLink(our_end, world)


def why_it_ended(link: ServerLink) -> str:
    tail = b""
    if link.log is not None:
        tail = os.pread(link.log, _LOG_TAIL_BYTES, max(os.fstat(link.log).st_size - _LOG_TAIL_BYTES, 0))
    last_line = tail.strip().rpartition(b"\n")[2].decode(errors="replace")
    return (
        f"its server cannot start ({last_line or 'it says nothing'}). "
        "The user must install hookit-actors again, and run `hookit doctor`."
    )


def _listen(path: str) -> _socket.socket:
    _remove(path)
    listener = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        listener.bind(path)
        os.chmod(path, 0o600)
        listener.listen(_QUEUE)
    except OSError:
        listener.close()
        raise
    return listener


def _spawn(servers_end: _socket.socket, log: str, agent_dir: bytes, options: str) -> None:
    environment = {name: os.environb[name] for name in _INHERITED if name in os.environb}
    environment[b"PI_CODING_AGENT_DIR"] = agent_dir
    command = [sys.executable, "-P", _SERVER_SCRIPT, options]
    _remove(log)  # An earlier server may still hold its lock on that file.
    # An agent waits until every copy of this process's pipes is closed, so the server gets none of them.
    descriptors = [
        (os.POSIX_SPAWN_DUP2, servers_end.fileno(), 0),
        (os.POSIX_SPAWN_OPEN, 1, log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600),
        (os.POSIX_SPAWN_DUP2, 1, 2),
    ]
    posix.posix_spawn(sys.executable, command, environment, file_actions=descriptors, setsigmask=())


def _remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
