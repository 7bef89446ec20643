"""The options that add HookActors and Observers to a command's Engine."""

import functools
import os
import pkgutil
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from hookit_actors._cli.options import not_empty
from hookit_actors._model.extensions import Decision, HookActor, Invocation
from hookit_actors._model.text import printable, quoted


@functools.cache
def _look_here_too() -> None:
    sys.path.append(os.getcwd())  # last, so that a project cannot shadow an installed module


def _factory(target: str) -> Callable[[], Any]:
    if ":" not in target:
        raise click.BadParameter(f"{quoted(target)} is not of the form module:Class")
    _look_here_too()
    try:
        factory: Callable[[], Any] = pkgutil.resolve_name(target)
    except Exception as error:
        raise click.BadParameter(f"{quoted(target)} cannot be imported: {printable(error)}") from error
    return factory


class _NoCheckpoint(HookActor):
    """Stands in for the `checkpoint` actor, since these commands only judge calls and run none."""

    runs_last = True

    def check_options(self, options: Mapping[str, Any]) -> None:
        from hookit_actors.stock import Checkpoints  # Most commands need no stock actor.

        Checkpoints().check_options(options)

    def decide(self, invocation: Invocation) -> Decision:
        return Decision.ok()


def _actors(context: click.Context, _option: click.Parameter, values: Sequence[str]) -> dict[str, Callable[[], Any]]:
    if context.resilient_parsing:  # The user only pressed Tab, and an import would run the module.
        return {}
    actors = {}
    for value in values:
        name, _, target = value.partition("=")
        if not name or not target or name in actors:
            raise click.BadParameter(f"{quoted(value)} is not of the form NAME=module:Class, with a name of its own")
        actors[name] = _factory(target)
    return actors


def _actors_for_a_trial(
    context: click.Context, option: click.Parameter, values: Sequence[str]
) -> dict[str, Callable[[], Any]]:
    return {"checkpoint": _NoCheckpoint, **_actors(context, option, values)}


def _observers(context: click.Context, _option: click.Parameter, values: Sequence[str]) -> list[Callable[[], Any]]:
    return [] if context.resilient_parsing else [_factory(value) for value in values]


_actor_option = functools.partial(
    click.option, "--actor", "actors", multiple=True, metavar="NAME=module:Class", help="Add a HookActor."
)
actor_option = _actor_option(callback=_actors_for_a_trial)
live_actor_option = _actor_option(callback=_actors)  # for a command whose host does run the calls
observer_option = click.option(
    "--observer",
    "observers",
    multiple=True,
    metavar="module:Class",
    callback=_observers,
    help="Add an Observer.",
)
audit_option = click.option(
    "--audit", metavar="FILE", callback=not_empty, help="Append a record of each Evaluation to this file."
)


def audit_observers(path: str | None) -> list[Callable[[], Any]]:
    """The Observer that `--audit` asks for, if it does."""
    if path is None:
        return []
    from hookit_actors.stock import AuditLog

    audit_log = AuditLog(path)  # here, so that a bad path is reported as that
    return [lambda: audit_log]
