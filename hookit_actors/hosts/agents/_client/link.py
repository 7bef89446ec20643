"""The client's end of a connection to one server. The working directory is the servers' folder."""

import _socket
import posix

from . import protocol
from .protocol import NoAnswer

_SILENCE_SECONDS = 10.0
_MIN_SILENCE_SECONDS = 1.0  # Well above the time between two signs of life, since a silent server is killed.
_MAX_START_SECONDS = 120.0
_CHUNK = 1 << 16


class Silence(NoAnswer):
    """The server hangs. If it had taken the request, Hooks may have run, so the request must not be sent again."""

    def __init__(self, *, was_taken: bool) -> None:
        super().__init__("its server did not answer. Try again, which starts a new one.")
        self.was_taken = was_taken


class ServerLink:
    """A connection, and the log of the server at its other end. The log identifies that server: see `recovery`."""

    def __init__(self, stream: _socket.socket, world: str) -> None:
        self.world = world
        self.timeout = silence_seconds()
        self._stream = stream
        self._waited = 0.0
        try:
            self.log: int | None = posix.open(world + protocol.LOG, posix.O_RDONLY)
        except FileNotFoundError:
            self.log = None
        self._log_time = self._read_log_time()

    def exchange(self, request: bytes) -> bytes | None:
        """Return the server's answer, or None if it hung up without taking the request."""
        self._stream.settimeout(self.timeout)
        unsent = memoryview(request)
        chunks: list[bytes] = []
        while not (chunks and chunks[-1].endswith(protocol.END)):
            try:
                if unsent:
                    unsent = unsent[self._stream.send(unsent) :]
                    if not unsent:
                        self._stream.shutdown(_socket.SHUT_WR)
                elif chunk := self._stream.recv(_CHUNK):
                    chunks.append(chunk)
                else:
                    break
            except TimeoutError:
                if chunks or not self._is_starting():
                    raise Silence(was_taken=bool(chunks or self._hang_up())) from None
            except OSError:
                chunks += self._hang_up()
                break
        return _answer_in(b"".join(chunks)) if chunks else None

    def close(self) -> None:
        self._stream.close()
        if self.log is not None:
            posix.close(self.log)

    def _hang_up(self) -> "list[bytes]":
        """Return what is still unread. From now on the server cannot take the request, so that shows whether it has."""
        try:  # noqa: SIM105, since importing contextlib is slow
            self._stream.shutdown(_socket.SHUT_RDWR)
        except OSError:  # The server has hung up first.
            pass
        chunks = []
        try:
            while chunk := self._stream.recv(_CHUNK):
                chunks.append(chunk)
        except ConnectionResetError:  # This comes only after all that was sent.
            pass
        return chunks

    def _is_starting(self) -> bool:
        """Until Python has loaded it, a server shows that it is alive by touching its log."""
        earlier, self._log_time = self._log_time, self._read_log_time()
        self._waited += self.timeout
        return self._log_time != earlier and self._waited < _MAX_START_SECONDS

    def _read_log_time(self) -> int | None:
        return None if self.log is None else posix.fstat(self.log).st_mtime_ns


def connect(world: str) -> ServerLink | None:
    """None if that world's server does not listen, or a sandbox forbids sockets."""
    try:
        return ServerLink(connected_socket(world + protocol.SOCKET), world)
    except (FileNotFoundError, ConnectionRefusedError, PermissionError):
        return None


def connected_socket(path: str) -> _socket.socket:
    stream = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        stream.settimeout(silence_seconds())
        stream.connect(path)
    except BaseException:
        stream.close()
        raise
    return stream


def silence_seconds() -> float:
    return max(protocol.seconds_in(b"HOOKIT_SERVER_TIMEOUT", _SILENCE_SECONDS), _MIN_SILENCE_SECONDS)


def _answer_in(received: bytes) -> bytes:
    reply = received.lstrip(protocol.ALIVE)
    if not reply.endswith(protocol.END):
        raise NoAnswer("its server ended before it had answered. Try again, which starts a new one.")
    if not reply.startswith(protocol.ANSWER):
        raise NoAnswer(reply[1:-1].decode(errors="replace"))
    return reply[1:-1]
