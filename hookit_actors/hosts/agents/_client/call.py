"""Handing one Event to the server, and printing its answer."""

import _signal  # type: ignore[import-not-found]
import _socket
import posix

from . import protocol
from .protocol import NoAnswer

DEADLINE_SECONDS = 3600
"""For the whole call. Agents are told to wait longer, since some of them let a call pass when its hook times out."""

_SILENCE_SECONDS = 10.0
_ATTEMPTS = 3
_CHUNK = 1 << 16


def main(*, agent: str, event: str, script: str) -> None:
    """Never returns. If this process fails too, the rest of the registered command answers in its place."""
    _signal.alarm(DEADLINE_SECONDS)
    chunks = []
    while chunk := posix.read(0, _CHUNK):
        chunks.append(chunk)
    payload = b"".join(chunks)
    try:
        output = _ask(agent, event, payload, script)
    except (NoAnswer, OSError) as error:
        from .unanswered import reply_without_server

        output = reply_without_server(agent, event, payload, error)
    while output:
        output = output[posix.write(1, output) :]
    posix._exit(0)


def _ask(agent: str, event: str, payload: bytes, script: str) -> bytes:
    environment = posix.environ
    installed = posix.stat(script).st_ctime_ns
    try:
        cwd = posix.getcwdb()
    except OSError:  # It was deleted. The payload may still name the session's directory.
        cwd = b"/"
    request = protocol.request(
        installed=installed, agent=agent, event=event, cwd=cwd, environment=environment, payload=payload
    )
    agent_dir = protocol.agent_directory(environment)
    enter(protocol.server_folder(agent_dir))
    for _ in range(_ATTEMPTS):
        connection = connect()
        if connection is None:
            from .starting import start_server

            connection = start_server(agent_dir, installed)
        answer = exchange(connection, request)
        if answer is not None:
            return answer
    from .starting import why_it_ended

    raise NoAnswer(why_it_ended())


def enter(folder: bytes) -> None:
    """Make the server's folder the working directory. Whoever can reach the socket can run commands as this user."""
    try:
        posix.chdir(folder)
    except FileNotFoundError:
        import os

        os.makedirs(folder, mode=0o700, exist_ok=True)
        posix.chdir(folder)
    status = posix.stat(".")
    if status.st_uid != posix.geteuid() or status.st_mode & 0o077:
        raise NoAnswer(f"{posix.getcwd()} is not private to this user. The user must delete that folder.")


def connect() -> _socket.socket | None:
    """None if no server listens in the working directory."""
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    connection.settimeout(seconds_in(b"HOOKIT_SERVER_TIMEOUT", _SILENCE_SECONDS))
    try:
        connection.connect(protocol.SOCKET)
    except (FileNotFoundError, ConnectionRefusedError):
        connection.close()
        return None
    return connection


def exchange(connection: _socket.socket, request: bytes) -> bytes | None:
    """The server's answer, or None if it hung up without taking the request."""
    chunks = []
    try:
        connection.sendall(request)
        connection.shutdown(_socket.SHUT_WR)
        while chunk := connection.recv(_CHUNK):
            chunks.append(chunk)
            if chunk.endswith(protocol.END):
                break
    except TimeoutError:
        raise NoAnswer("its server does not answer. The user must run `hookit server stop`.") from None
    except OSError:
        pass  # It hung up, and what it had sent by then says what that means.
    finally:
        connection.close()
    if not chunks:
        return None
    reply = b"".join(chunks).lstrip(protocol.ALIVE)
    if not reply.endswith(protocol.END):
        raise NoAnswer("its server ended before it had answered. Try again, which starts a new one.")
    if not reply.startswith(protocol.ANSWER):
        raise NoAnswer(reply[1:-1].decode(errors="replace"))
    return reply[1:-1]


def seconds_in(variable: bytes, default: float) -> float:
    try:
        seconds = float(posix.environ.get(variable, default))
    except ValueError:
        seconds = 0
    if not 0 < seconds < 1e9:
        raise NoAnswer(f"{variable.decode()} is not a number of seconds above 0. The user must correct it.")
    return seconds
