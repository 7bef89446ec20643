"""The server's life: taking connections, and ending when it is idle, stopped or replaced."""

import contextlib
import json
import os
import select
import socket
import sys
import threading
import time
import traceback

from hookit_actors import CatalogError, EventError, HookitError
from hookit_actors.hosts._core.engine import open_engine
from hookit_actors.hosts.agents import _table
from hookit_actors.hosts.agents._client import protocol
from hookit_actors.hosts.agents._client.starting import SocketLock
from hookit_actors.hosts.agents._common.host import Request
from hookit_actors.hosts.agents._server.connection import Connection
from hookit_actors.hosts.agents._server.judging import judge
from hookit_actors.hosts.agents._server.sessions import Sessions

_TICK_SECONDS = 2.0
_GRACE_SECONDS = 1.0  # For the Evaluations that are under way when the server is told to stop.


class Server:
    def __init__(self, listener: socket.socket, *, installed: int, idle_seconds: float) -> None:
        self._listener = listener
        self._socket_file = os.stat(protocol.SOCKET)
        self._installed = installed
        self._idle_seconds = idle_seconds
        self._started = time.monotonic()
        self._last_event = self._started
        self._threads: list[threading.Thread] = []
        self._sessions = Sessions()
        self._stopping = False
        self._wakeup, self._waker = socket.socketpair()

    def run(self) -> None:
        # Commands get the environment of the agent that called, and nothing of this process's.
        with open_engine(warn=self._sessions.warn, base_env={}) as engine:
            self._engine = engine
            self._listen()
            self._withdraw()
            self._listener.close()
            # A server that was replaced finishes what it has taken.
            while self._is_busy() and not self._stopping:
                self._threads[0].join(_TICK_SECONDS)
            engine.close(grace=_GRACE_SECONDS)
            for thread in self._threads:
                thread.join(_GRACE_SECONDS)

    def stop(self) -> None:
        """For any thread, or a signal handler."""
        self._stopping = True
        self._stop_listening()

    def _stop_listening(self) -> None:
        self._waker.close()

    def _listen(self) -> None:
        tick = min(_TICK_SECONDS, self._idle_seconds)
        next_sweep = time.monotonic()
        while True:
            ready, _, _ = select.select([self._listener, self._wakeup], [], [], tick)
            if self._wakeup in ready:
                return
            if ready:
                self._accept()
            elif self._is_idle() or not self._owns_socket():
                return
            if time.monotonic() > next_sweep:
                self._sessions.put_away(idle_seconds=self._idle_seconds)
                next_sweep = time.monotonic() + tick

    def _accept(self) -> None:
        try:
            stream, _ = self._listener.accept()
        except OSError:  # There are no more descriptors. The connection waits in the queue until there are.
            time.sleep(0.01)
            return
        thread = threading.Thread(target=self._serve, args=(stream,), name="hookit-connection", daemon=True)
        try:
            thread.start()
        except RuntimeError:  # There are no more threads. Others wait meanwhile, which is better than failing.
            self._serve(stream)
        else:
            self._forget_finished_threads()
            self._threads.append(thread)

    def _forget_finished_threads(self) -> None:
        self._threads = [thread for thread in self._threads if thread.is_alive()]

    def _is_busy(self) -> bool:
        self._forget_finished_threads()
        return bool(self._threads)

    def _is_idle(self) -> bool:
        return not self._is_busy() and time.monotonic() - self._last_event > self._idle_seconds

    def _owns_socket(self) -> bool:
        try:
            return os.path.samestat(self._socket_file, os.stat(protocol.SOCKET))
        except OSError:
            return False

    def _withdraw(self) -> None:
        """Remove the socket, so that the next call starts a new server."""
        with contextlib.suppress(OSError), SocketLock():
            if self._owns_socket():
                os.unlink(protocol.SOCKET)

    def _serve(self, stream: socket.socket) -> None:
        with stream:
            connection = Connection(stream)
            try:
                if connection.receive() > self._installed:
                    self._withdraw()
                    self._stop_listening()
                    return
                agent, request = connection.take()
                if agent == protocol.CONTROL:
                    self._control(connection, request.event)
                else:
                    self._answer(connection, agent, request)
            except Exception as error:
                connection.fail(_reason(error))

    def _answer(self, connection: Connection, agent: str, request: Request) -> None:
        if _table.caller_of(agent, request.payload, request.environment) != agent:
            connection.answer(b"")  # The caller's own entry judges the Event.
            return
        host = _table.hosts()[agent]
        try:
            with self._sessions.use(self._engine, host, request) as session:
                if request.event == "session_end":  # Agents wait only a second for this one, and use no answer.
                    connection.answer(b"")
                    answer = judge(session, request, wait=lambda pending: pending.result())
                    self._sessions.tell_next(answer.notices)
                    return
                answer = judge(session, request, wait=connection.wait_for)
            connection.answer(host.replies.encode(request.event, request.payload, answer))
        finally:
            self._last_event = time.monotonic()

    def _control(self, connection: Connection, command: str) -> None:
        status = {
            "pid": os.getpid(),
            "python": sys.executable,
            "uptimeSeconds": round(time.monotonic() - self._started),
            "sessions": self._sessions.describe(),
        }
        if command == "stop":
            self._withdraw()
        connection.answer(json.dumps(status).encode())
        if command == "stop":
            self.stop()


def _reason(error: Exception) -> str:
    """Why an Event was not judged. The client makes the agent fail closed with it."""
    if isinstance(error, CatalogError):
        return "\n".join(error.problems)
    if isinstance(error, EventError):
        return f"{error}."
    if isinstance(error, HookitError):
        return str(error)
    traceback.print_exception(error)
    return (
        f"it cannot read what the agent sent ({type(error).__name__}: {error}). "
        "The user must upgrade hookit-actors, or report this."
    )
