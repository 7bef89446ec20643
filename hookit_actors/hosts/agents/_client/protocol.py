"""Where the server listens, and what goes over a connection to it.

A connection carries one request: the header's fields and then the agent's environment, each ended by a NUL; one more
NUL; and the agent's payload. The server sends ALIVE once it has taken the request, and again while Hooks run. Then
comes ANSWER with what to print, or FAILURE with a reason, and END. If it hangs up with no word, it has done nothing,
and the request may be sent again.
"""

import posix

VERSION = b"1"
ALIVE = b"."
ANSWER = b"="
FAILURE = b"!"
END = b"\0"
CONTROL = "server"  # Stands in the agent's place in a request of `hookit server`.

# A home may be shared between machines, and a socket only works on the one that made it.
_MACHINE = posix.uname().nodename
SOCKET = f"{_MACHINE}.sock"
LOCK = f"{_MACHINE}.lock"
PID = f"{_MACHINE}.pid"
LOG = f"{_MACHINE}.log"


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


def server_folder(agent_dir: bytes) -> bytes:
    """Both ends work in this folder and name the socket relatively, since a socket's path is limited to 100 bytes."""
    return b"%s/hookit-server-%d" % (agent_dir, posix.geteuid())


def request(
    *, installed: int, agent: str, event: str, cwd: bytes, environment: "dict[bytes, bytes]", payload: bytes
) -> bytes:
    """`installed` is when this client was installed. It comes first, so that a server of any version can give way."""
    header = [b"%d" % installed, VERSION, agent.encode(), event.encode(), b"%d" % posix.getppid(), cwd]
    variables = [name + b"=" + value for name, value in environment.items()]
    return b"\0".join([*header, *variables, b"", payload])
