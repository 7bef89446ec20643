"""`hookit serve`."""

import contextlib
import signal
import sys
from collections.abc import Callable
from concurrent import futures
from typing import Any

import click

from hookit_actors import Catalog, Engine
from hookit_actors._cli import actor_options, options
from hookit_actors._cli.terminal import complain, say_json
from hookit_actors._process.threads import start_call
from hookit_actors.hosts._jsonrpc import Dispatcher, take_standard_streams
from hookit_actors.hosts._serve.loader import Loader
from hookit_actors.hosts._serve.schema import schema
from hookit_actors.hosts._serve.service import Service

_SIGNAL_CHECK_SECONDS = 0.5


def _handle_signals() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that the Observers are drained
    if sys.stdin.isatty():
        complain("notice", "Reading JSON-RPC requests from the terminal, one per line. End with Ctrl-D.")
    else:
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the whole process group, and is the host's.


def _serve_all(dispatcher: Dispatcher) -> None:
    # Python would miss a signal that comes just before the main thread blocks on stdin, so another thread reads.
    _, serving = start_call(dispatcher.serve)
    while not futures.wait([serving], _SIGNAL_CHECK_SECONDS).done:
        pass
    serving.result()
    dispatcher.wait_until_answered()


@click.command()
@actor_options.live_actor_option
@actor_options.observer_option
@actor_options.audit_option
@click.option("--state", metavar="FILE", callback=options.not_empty, help="Keep durable state in this file.")
@click.option("--max-commands", type=click.IntRange(min=1), help="How many commands may run at once.")
@click.option("--max-pending", type=click.IntRange(min=1), help="How many Evaluations may be pending.")
@click.option("--max-queue-time", type=click.FloatRange(min=0), help="How many seconds an Evaluation may queue.")
@click.option("--schema", "prints_schema", is_flag=True, help="Print the JSON Schema of the methods, and exit.")
def serve(
    actors: dict[str, Callable[[], Any]],
    observers: list[Callable[[], Any]],
    audit: str | None,
    prints_schema: bool,
    **engine_options: Any,
) -> None:
    """Run an Engine for a host in any language.

    It speaks JSON-RPC 2.0 on stdin and stdout, one message a line, and ends when stdin has closed and every request is
    answered. The managed files are required in every session.

    \b
    Examples:
      hookit serve --state state.sqlite --audit audit.jsonl
      hookit serve --schema > hookit-serve.schema.json
    """
    if prints_schema:
        say_json(schema())
        return
    Catalog.managed()  # Broken ones are an error now, and not only at the first session.
    observers += actor_options.audit_observers(audit)
    given = {name: value for name, value in engine_options.items() if value is not None}
    _handle_signals()
    with (
        take_standard_streams() as connection,
        Engine(actors=actors, observers=observers, **given) as engine,
        contextlib.closing(Loader()) as loader,
    ):
        _serve_all(Dispatcher(connection, Service(engine, loader).methods()))
