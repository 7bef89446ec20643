"""Handing one Event to the server, and printing its answer."""

import _signal  # type: ignore[import-not-found]
import errno
import posix

from . import protocol
from .link import Silence, connect
from .protocol import NoAnswer
from .world import world_name

DEADLINE_SECONDS = 3600
"""For the whole call. Agents are told to wait longer, since some of them let a call pass when its hook times out."""

_READ_ONLY = (errno.EPERM, errno.EACCES, errno.EROFS)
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
    try:
        cwd = posix.getcwdb()
    except OSError:  # It was deleted. The payload may still name the session's directory.
        cwd = b"/"
    request = protocol.request(agent=agent, event=event, cwd=cwd, environment=posix.environ, payload=payload)
    agent_dir = protocol.agent_directory(posix.environ)
    usual_folder, temporary_folder = protocol.server_folders(agent_dir, posix.environ)
    try:
        protocol.enter(usual_folder)
        return _ask_here(request, script=script, agent_dir=agent_dir, state_dir=agent_dir)
    except OSError as error:
        if error.errno not in _READ_ONLY:
            raise
    protocol.enter(temporary_folder)
    return _ask_here(request, script=script, agent_dir=agent_dir, state_dir=temporary_folder)


def _ask_here(request: bytes, *, script: str, agent_dir: bytes, state_dir: bytes) -> bytes:
    """Ask our world's server in the working directory. Start one if there is none, or if it hangs."""
    world = world_name(script)
    has_replaced_one = False
    for attempts_left in reversed(range(_ATTEMPTS)):
        link = connect(world)
        if link is None:
            from .starting import start_server

            link = start_server(world, script=script, agent_dir=agent_dir, state_dir=state_dir)
        try:
            answer = link.exchange(request)
        except Silence as silence:
            from .recovery import evict

            evict(link)
            if silence.was_taken or has_replaced_one or not attempts_left:
                raise
            has_replaced_one = True
        else:
            if answer is not None:
                return answer
    from .starting import why_it_ended

    assert link is not None
    raise NoAnswer(why_it_ended(link))
