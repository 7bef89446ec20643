"""The server's process. A client starts it in the server's folder, with the listening socket as its stdin."""

import gc
import os
import signal
import socket
import sys

from hookit_actors.hosts.agents._server.server import Server

__all__: list[str] = []


def _take_listener() -> socket.socket:
    # What else is open was left so by the agent, which may be waiting for it to close.
    os.closerange(3, max(map(int, os.listdir("/dev/fd"))) + 1)
    listener = socket.socket(fileno=os.dup(0))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    return listener


def _main() -> None:
    gc.freeze()  # What the imports have made stays for good, so the collector need never look through it.
    gc.enable()
    installed, idle_seconds = sys.argv[1:]
    server = Server(_take_listener(), installed=int(installed), idle_seconds=float(idle_seconds))
    signal.signal(signal.SIGTERM, lambda *_: server.stop())
    server.run()


if __name__ == "__main__":
    _main()
