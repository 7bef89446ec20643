"""The server's life: taking connections, and ending when it is idle, stopped, replaced, outdated or uninstalled."""

import contextlib
import json
import os
import select
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path

import attrs

from hookit_actors import CatalogError, EventError, HookitError
from hookit_actors._catalog.stamps import Stamps
from hookit_actors._engine.plugins import plugins_are_current
from hookit_actors._model.text import quoted
from hookit_actors.hosts._core.allowances import AllowanceStore
from hookit_actors.hosts._core.engine import STATE_FILE, open_engine
from hookit_actors.hosts._core.observers import observers_file
from hookit_actors.hosts.agents import _table
from hookit_actors.hosts.agents._client import protocol
from hookit_actors.hosts.agents._client.recovery import start_lock
from hookit_actors.hosts.agents._client.unanswered import answer_without_server
from hookit_actors.hosts.agents._client.world import install_stamp
from hookit_actors.hosts.agents._common.host import AgentRequest, Host
from hookit_actors.hosts.agents._server.carryover import CarryoverStore
from hookit_actors.hosts.agents._server.connection import ClientConnection, parse_payload
from hookit_actors.hosts.agents._server.judging import judge
from hookit_actors.hosts.agents._server.repeats import Repeats
from hookit_actors.hosts.agents._server.sessions import Sessions

_SIGN_OF_LIFE_SECONDS = 0.2
_CHECK_SECONDS = 2.0  # How often it looks for idle sessions, and for a reason to end.
_GRACE_SECONDS = 1.0  # For the Evaluations that are under way when the server is told to stop.
_LEFTOVER_AGE_SECONDS = 7 * 24 * 3600


@attrs.frozen(kw_only=True)
class ServerOptions:
    """What the client that starts a server tells it."""

    world: str
    client_script: str
    install_stamp: int
    state_dir: str
    idle_seconds: float

    socket_inode: int | None
    """None if a sandbox forbids listening. The server's socket is then one connection, which is all that it serves."""


class Server:
    def __init__(self, own_socket: socket.socket, options: ServerOptions) -> None:
        self._socket = own_socket
        self._options = options
        self._state_file = Path(options.state_dir, STATE_FILE)
        self._sessions = Sessions(CarryoverStore(self._state_file), AllowanceStore(self._state_file))
        self._repeats = Repeats()
        self._connections: dict[ClientConnection, threading.Thread] = {}
        self._started = time.monotonic()
        self._last_event = self._started
        self._last_signs_of_life = self._started
        self._is_stopping = False
        self._wakeup_reader, self._wakeup_writer = socket.socketpair()
        self._observers_stamp = Stamps()
        self._observers_stamp.add(observers_file())

    def run(self, *, on_ready: Callable[[], None]) -> None:
        # Commands get the environment of the agent that called, and nothing of this process's.
        with open_engine(warn=self._sessions.warn, base_env={}, state=self._state_file) as engine:
            self._engine = engine
            _remove_leftovers()
            on_ready()
            if self._options.socket_inode is None:
                self._start_serving(self._socket)
            else:
                self._listen()
                self._withdraw()
                self._socket.close()
            while self._connections and not self._is_stopping:  # It finishes what it has taken.
                next(iter(self._connections.values())).join(_SIGN_OF_LIFE_SECONDS)
                self._tend_connections()
            engine.close(grace=_GRACE_SECONDS)
            for thread in self._connections.values():
                thread.join(_GRACE_SECONDS)
        self._sessions.store_untold()

    def stop(self) -> None:
        """For any thread, or a signal handler."""
        self._is_stopping = True
        self._wakeup_writer.close()

    def _listen(self) -> None:
        check_seconds = min(_CHECK_SECONDS, self._options.idle_seconds)
        last_check = time.monotonic()
        while True:
            timeout = _SIGN_OF_LIFE_SECONDS if self._connections else check_seconds
            ready, _, _ = select.select([self._socket, self._wakeup_reader], [], [], timeout)
            if self._wakeup_reader in ready:
                return
            if ready and self._has_outdated_plugins():
                return  # The client that is waiting then starts a new server.
            if ready:
                self._accept()
            self._tend_connections()
            if time.monotonic() - last_check >= check_seconds:
                if self._is_idle() or not self._owns_socket() or not self._is_still_installed():
                    return
                self._sessions.put_away(idle_seconds=self._options.idle_seconds)
                last_check = time.monotonic()

    def _accept(self) -> None:
        try:
            stream, _ = self._socket.accept()
        except OSError:  # There are no more descriptors. The connection waits in the queue until there are.
            time.sleep(0.01)
        else:
            self._start_serving(stream)

    def _start_serving(self, stream: socket.socket) -> None:
        connection = ClientConnection(stream)
        thread = threading.Thread(target=self._serve, args=(connection,), name="hookit-connection", daemon=True)
        try:
            thread.start()
        except RuntimeError:
            connection.fail("its server can start no more threads. Try again.")
        else:
            self._connections[connection] = thread

    def _tend_connections(self) -> None:
        """Forget those that have been served, and tell the others' clients that this server does not hang."""
        self._connections = {each: thread for each, thread in self._connections.items() if thread.is_alive()}
        if time.monotonic() - self._last_signs_of_life >= _SIGN_OF_LIFE_SECONDS:
            self._last_signs_of_life = time.monotonic()
            for connection in self._connections:
                connection.send_sign_of_life()

    def _is_idle(self) -> bool:
        return not self._connections and time.monotonic() - self._last_event > self._options.idle_seconds

    def _owns_socket(self) -> bool:
        try:
            return os.stat(self._options.world + protocol.SOCKET).st_ino == self._options.socket_inode
        except OSError:
            return False

    def _is_still_installed(self) -> bool:
        try:
            return install_stamp(self._options.client_script) == self._options.install_stamp
        except OSError:
            return False

    def _has_outdated_plugins(self) -> bool:
        return not (plugins_are_current() and self._observers_stamp.are_current())

    def _withdraw(self) -> None:
        """Remove the socket, so that the next call starts a new server. The log stays if it says anything."""
        log = Path(self._options.world + protocol.LOG)
        with contextlib.suppress(OSError), start_lock():
            if self._owns_socket():
                os.unlink(self._options.world + protocol.SOCKET)
                if not log.stat().st_size:
                    log.unlink()

    def _serve(self, connection: ClientConnection) -> None:
        try:
            agent, request, raw_payload = connection.receive()
            if agent == protocol.CONTROL:
                self._control(connection, request.event)
            else:
                self._answer(connection, agent, request, raw_payload)
        except BaseException as error:  # Whatever ends this thread, the client must hear of it.
            connection.fail(_reason(error))

    def _answer(
        self, connection: ClientConnection, entry_owner: str, request: AgentRequest, raw_payload: bytes
    ) -> None:
        host = _table.hosts()[entry_owner]
        try:
            request = request._replace(payload=parse_payload(raw_payload))
            caller = self._caller_to_answer(entry_owner, request, raw_payload)
            if caller is None:
                connection.answer(b"")
                return
            host = caller
            connection.answer(self._judge(connection, host, request._replace(payload=host.normalise(request))))
        except Exception as error:
            connection.answer(_fail_closed(host, request, _reason(error)))
        finally:
            self._last_event = time.monotonic()

    def _caller_to_answer(self, entry_owner: str, request: AgentRequest, raw_payload: bytes) -> Host | None:
        """Return the agent that has called. None if this is no Event of that agent, or another entry has it judged."""
        name = _table.caller_of(entry_owner, request.payload, request.environment)
        if name is None:
            return None
        host = _table.hosts()[name]
        if request.event not in host.events.values() or host.skips(request):
            return None
        # Without a session's id, equal payloads may come from different agents.
        may_repeat = _table.may_call_twice(name) and request.payload.get(host.keys.session_id)
        if may_repeat and self._repeats.is_repeat(entry_owner=entry_owner, event=request.event, payload=raw_payload):
            return None
        return host

    def _judge(self, connection: ClientConnection, host: Host, request: AgentRequest) -> bytes:
        with self._sessions.use(self._engine, host, request) as session:
            if request.event == "session_end":  # Agents wait only a second for this one, and use no answer.
                connection.answer(b"")
                self._sessions.tell_next(judge(session, request, wait=connection.wait_for).notices)
                return b""
            answer = judge(session, request, wait=connection.wait_for)
        return host.replies.encode(request.event, request.payload, answer)

    def _control(self, connection: ClientConnection, command: str) -> None:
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


def _remove_leftovers() -> None:
    """Remove the old files of servers that were killed, as with their container. Their worlds never come back."""
    long_ago = time.time() - _LEFTOVER_AGE_SECONDS
    for path in (*Path().glob(f"*{protocol.SOCKET}"), *Path().glob(f"*{protocol.LOG}")):
        with contextlib.suppress(OSError):
            if path.stat().st_mtime < long_ago:
                path.unlink()


def _fail_closed(host: Host, request: AgentRequest, reason: str) -> bytes:
    """A reply must name the agent's own Event, which a malformed payload may not."""
    native_event = next(native for native, event in host.events.items() if event == request.event)
    payload = {"hook_event_name": native_event} | request.payload
    return host.replies.encode(request.event, payload, answer_without_server(host.name, request.event, payload, reason))


def _reason(error: BaseException) -> str:
    """Why an Event was not judged."""
    if isinstance(error, CatalogError):
        return "\n".join(error.problems)
    if isinstance(error, EventError):
        return f"{error}."
    if isinstance(error, HookitError):
        return str(error)
    with contextlib.suppress(OSError):  # The disk may be full.
        traceback.print_exception(error)
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, KeyError):
        cause = f"it has no field {quoted(str(error.args[0]))}"
    return f"it cannot read what the agent sent ({cause}). The user must upgrade hookit-actors, or report this."
