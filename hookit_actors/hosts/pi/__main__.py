"""The engine process that Pi's extension starts. It lives until its stdin closes."""

import functools
import signal
import sys

from hookit_actors.hosts._core.engine import open_engine
from hookit_actors.hosts._jsonrpc import Dispatcher, take_standard_streams
from hookit_actors.hosts.pi._questions import DialogQuestions
from hookit_actors.hosts.pi._server import methods
from hookit_actors.stock import Ask

__all__: list[str] = []

_PR_SET_PDEATHSIG = 1


def _end_with_pi() -> None:
    # Ctrl-C reaches the whole process group, and is for Pi to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # There it works even if we are too stuck to see stdin close.
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def _main() -> None:
    _end_with_pi()
    connection = take_standard_streams()
    questions = DialogQuestions(connection)
    ask = functools.partial(Ask, questions.ask if "--ui" in sys.argv else None)

    def warn(text: str, _session_id: str | None) -> None:
        connection.notify("warning", text=text)

    with connection, open_engine(warn=warn, actors={"ask": ask}) as engine:
        Dispatcher(connection, methods(engine, connection, questions)).serve()


if __name__ == "__main__":
    _main()
