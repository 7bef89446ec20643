"""Runs the agents' client or their server, with an Injector in it.

launch.py BOARD client CLIENT_PATH AGENT EVENT
launch.py BOARD server SERVER_PATH OPTIONS
"""

import _socket
import posix
import sys

sys.path.append(__file__.rpartition("/")[0])
from injector import Injector, sleep_to_the_deadline


def run_client(injector, script):
    class Socket(_socket.socket):
        """Unlike its base, it can be patched."""

    def spawn_server(python, command, environment, **options):
        command = [python, "-P", __file__, injector.board.path, "server", *command[-2:]]
        return posix_spawn(python, command, environment, **options)

    with open(script) as file:
        code = compile(file.read(), script, "exec")
    posix_spawn = posix.posix_spawn
    posix.posix_spawn = spawn_server
    _socket.socket = Socket
    injector.wrap_sockets(Socket)
    injector.wrap_files(posix)
    injector.actions["hang"] = sleep_to_the_deadline
    exec(code, {"__name__": "__main__", "__file__": script})


def run_server(injector):
    import runpy

    sys.path.insert(0, __file__.rsplit("/", 3)[0])  # the product beside this campaign, which may be a copy
    injector.wrap_engine()
    runpy.run_path(sys.argv[1], run_name="__main__")


if __name__ == "__main__":
    _, board, process, *sys.argv[1:] = sys.argv
    if process == "client":
        run_client(Injector(board, process), script=sys.argv[1])
    else:
        run_server(Injector(board, process))
