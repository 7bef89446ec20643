"""Runs one of the product's programs, with an Injector in it.

launch.py BOARD client CLIENT_PATH AGENT EVENT
launch.py BOARD server SERVER_PATH OPTIONS
launch.py BOARD serve|checkpoint OPTIONS_OF_HOOKIT_SERVE
"""

import _socket
import posix
import sys
import time

sys.path.insert(0, __file__.rsplit("/", 3)[0])  # the product beside this campaign, which may be a copy
from tests.campaign.injector import Injector, sleep_to_the_deadline


def run_client(board, arguments):
    class Socket(_socket.socket):
        """Unlike its base, it can be patched."""

    def spawn_server(python, command, environment, **options):
        return posix_spawn(python, [python, "-P", __file__, board, "server", *command[-2:]], environment, **options)

    sys.argv[:] = arguments
    script = arguments[0]
    with open(script) as file:
        code = compile(file.read(), script, "exec")
    posix_spawn = posix.posix_spawn
    posix.posix_spawn = spawn_server
    _socket.socket = Socket
    injector = Injector(board, "client")
    injector.wrap_sockets(Socket)
    injector.wrap_files(posix)
    injector.actions["hang"] = sleep_to_the_deadline
    exec(code, {"__name__": "__main__", "__file__": script})


def run_server(board):
    import runpy

    from tests.campaign.points import wrap_server

    wrap_server(Injector(board, "server"))
    runpy.run_path(sys.argv[1], run_name="__main__")


def run_serve(board, process):
    from hookit_actors._cli.main import main
    from tests.campaign.points import wrap_checkpoints, wrap_serve
    from tests.campaign.scenarios import STALL_SECONDS

    if process == "serve":
        wrap_serve(injector := Injector(board, process))
    else:
        wrap_checkpoints(injector := Injector(board, process, within="/stock/"))
    injector.actions["hang"] = lambda *_: time.sleep(STALL_SECONDS)  # If all of it hangs, only its host can act.
    sys.argv.insert(1, "serve")
    main()


if __name__ == "__main__":
    _, board, process, *sys.argv[1:] = sys.argv
    if process == "client":
        run_client(board, sys.argv[1:])
    elif process == "server":
        run_server(board)
    else:
        run_serve(board, process)
