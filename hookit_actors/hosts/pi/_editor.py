"""The process that edits Catalog files for the `/hooks` panel. It lives until its stdin closes.

It is not the engine process, so that no fetch can delay an Event, and a fetch is cancelled by ending the process.
"""

import functools
import os
import signal
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from hookit_actors.hosts._jsonrpc import Dispatcher, by_keywords, take_standard_streams
from hookit_actors.hosts.pi._edits import Edits


def _main() -> None:
    os.setsid()  # With no terminal, git and ssh cannot ask for a password in the middle of Pi's screen.
    connection = take_standard_streams()
    edits = Edits()
    slow: dict[str, Callable[..., object]] = {
        "files": edits.files,
        "sources": edits.sources,
        "browse": edits.browse,
        "propose_install": edits.propose_install,
        "propose_update": edits.propose_update,
        "propose_removal": edits.propose_removal,
        "apply": edits.apply,
        "set_default": edits.set_default,
        "save_preset": edits.save_preset,
    }
    with connection, ThreadPoolExecutor(max_workers=1) as worker:  # This thread stays free to answer `ping`.
        methods = {name: by_keywords(functools.partial(worker.submit, function)) for name, function in slow.items()}
        Dispatcher(connection, methods | {"ping": lambda _request: None}).serve()
        # End git, but not ourselves: the worker has its temporary folder to remove, or a file to finish writing.
        signal.signal(signal.SIGTERM, lambda *_: None)
        os.killpg(0, signal.SIGTERM)


if __name__ == "__main__":
    _main()
