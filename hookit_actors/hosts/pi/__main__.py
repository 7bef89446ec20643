"""The engine process that Pi's extension starts. It lives until its stdin closes."""

import functools
import logging
import os
import signal
import sys

from hookit_actors import Engine
from hookit_actors.hosts.pi._policy import Policy
from hookit_actors.hosts.pi._questions import Questions
from hookit_actors.hosts.pi._requests import Connection
from hookit_actors.hosts.pi._server import Server
from hookit_actors.stock import Ask

__all__: list[str] = []

_PR_SET_PDEATHSIG = 1


class _Warnings(logging.Handler):
    def __init__(self, connection: Connection) -> None:
        super().__init__(logging.WARNING)
        self._connection = connection

    def emit(self, record: logging.LogRecord) -> None:
        self._connection.send(type="warning", text=record.getMessage().partition("\n")[0])


def _end_with_pi() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is for Pi to act on
    if sys.platform == "linux":  # even if we are too stuck to see stdin close
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def _take_standard_streams() -> Connection:
    """Keep stdin and stdout for the extension, so that a custom actor's `print` or `input` cannot disturb it."""
    connection = Connection(os.dup(0), os.dup(1))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return connection


def _main() -> None:
    _end_with_pi()
    connection = _take_standard_streams()
    logging.getLogger("hookit_actors").addHandler(_Warnings(connection))
    questions = Questions(connection)
    with Engine(actors={"ask": functools.partial(Ask, questions.ask if "--ui" in sys.argv else None)}) as engine:
        Server(connection, Policy(engine), questions).serve()


if __name__ == "__main__":
    _main()
