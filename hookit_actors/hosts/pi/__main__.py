"""The engine process that Pi's extension starts. It lives until its stdin closes."""

import asyncio
import functools
import logging
import signal
import sys

from hookit_actors import Engine
from hookit_actors.hosts.pi._channel import Channel
from hookit_actors.hosts.pi._server import Server
from hookit_actors.stock import Ask

__all__: list[str] = []

_PR_SET_PDEATHSIG = 1


class _Warnings(logging.Handler):
    def __init__(self, channel: Channel) -> None:
        super().__init__(logging.WARNING)
        self._channel = channel

    def emit(self, record: logging.LogRecord) -> None:
        self._channel.send(type="warning", text=record.getMessage().partition("\n")[0])


def _end_with_pi() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is for Pi to act on
    if sys.platform == "linux":  # even if we are too stuck to see stdin close
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


async def _serve(*, has_ui: bool) -> None:
    channel = Channel()
    logging.getLogger("hookit_actors").addHandler(_Warnings(channel))
    server = Server(channel)
    async with Engine(actors={"ask": functools.partial(Ask, server.ask if has_ui else None)}) as engine:
        await server.serve(engine)


if __name__ == "__main__":
    _end_with_pi()
    asyncio.run(_serve(has_ui="--ui" in sys.argv))
