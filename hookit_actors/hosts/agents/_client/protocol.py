"""Where the server listens, and what goes over a connection to it.

A connection carries one request: the header's fields and then the agent's environment, each ended by a NUL; one more
NUL; and the agent's payload. The server sends ALIVE once it has taken the request, and again until it is done.
Then comes ANSWER with what to print, or FAILURE with a reason, and END. If it has sent nothing, it has done nothing,
and the request may be sent again.
"""

import posix

from .world import digest

VERSION = b"2"
ALIVE = b"."
ANSWER = b"="
FAILURE = b"!"
END = b"\0"
CONTROL = "server"  # Stands in the agent's place in a request of `hookit server`.

# A server's files are named after its world, with these endings.
SOCKET = ".sock"
LOG = ".log"
START_LOCK = "start.lock"


class NoAnswer(Exception):
    """The server has not judged the Event. The text says why, and what to do."""


def agent_directory(environment: "dict[bytes, bytes]") -> bytes:
    folder = environment.get(b"PI_CODING_AGENT_DIR") or b"~/.pi/agent"
    if folder != b"~" and not folder.startswith(b"~/"):
        return folder if folder.startswith(b"/") else posix.getcwdb() + b"/" + folder
    home = environment.get(b"HOME")
    if not home:
        import pwd

        home = pwd.getpwuid(posix.getuid()).pw_dir.encode()
    return home + folder[1:]


def server_folders(agent_dir: bytes, environment: "dict[bytes, bytes]") -> "tuple[bytes, bytes]":
    """Return the folder for servers' files, and the one for when a sandbox keeps the agent directory read-only."""
    name = b"hookit-server-%d" % posix.geteuid()
    temporary = environment.get(b"TMPDIR", b"")
    if not temporary.startswith(b"/"):
        temporary = b"/tmp"
    return b"%s/%s" % (agent_dir, name), b"%s/%s-%s" % (temporary, name, digest(agent_dir).encode())


def enter(folder: bytes) -> None:
    """Make a servers' folder the working directory, since a socket's path is limited to 100 bytes."""
    try:
        posix.chdir(folder)
    except FileNotFoundError:
        import os

        os.makedirs(folder, mode=0o700, exist_ok=True)
        posix.chdir(folder)
    # Whoever can reach a socket can run commands as this user. In /tmp, another user could also have made a link.
    status = posix.stat(".")
    if {status.st_uid, posix.lstat(folder).st_uid} != {posix.geteuid()} or status.st_mode & 0o077:
        path = folder.decode(errors="replace")
        raise NoAnswer(f"{path} is not private to this user. The user must delete that folder.")


def request(*, agent: str, event: str, cwd: bytes, environment: "dict[bytes, bytes]", payload: bytes) -> bytes:
    header = [VERSION, agent.encode(), event.encode(), b"%d" % posix.getppid(), cwd]
    variables = [name + b"=" + value for name, value in environment.items()]
    return b"\0".join([*header, *variables, b"", payload])


def seconds_in(variable: bytes, default: float) -> float:
    try:
        seconds = float(posix.environ.get(variable, default))
    except ValueError:
        seconds = 0
    if not 0 < seconds < 1e9:
        raise NoAnswer(f"{variable.decode()} is not a number of seconds above 0. The user must correct it.")
    return seconds
