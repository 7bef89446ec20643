"""`hookit run`."""

import functools
import json
import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import click

from hookit_actors import Engine, Outcome
from hookit_actors._cli import actor_options, candidates, options
from hookit_actors._cli.catalogs import chosen_entries, open_in_force
from hookit_actors._cli.lines import BadLine, EventLine, open_events, read_lines
from hookit_actors._cli.render import render, render_bad, verdict_name
from hookit_actors._cli.replay import Replay
from hookit_actors._cli.terminal import counted


def _as_json(item: tuple[EventLine, Outcome] | BadLine) -> str:
    data = item.to_dict() if isinstance(item, BadLine) else item[1].to_dict()
    return json.dumps(data, separators=(",", ":"))


def _for_people(item: tuple[EventLine, Outcome] | BadLine) -> str:
    if isinstance(item, BadLine):
        return render_bad(item)
    line, outcome = item
    return render(line, outcome)


@click.command()
@options.config_option
@options.enable_option
@options.cwd_option
@click.option("--json", "as_json", is_flag=True, help="Print one Outcome per line, for programs.")
@actor_options.actor_option
@actor_options.observer_option
@actor_options.audit_option
@click.argument("events", default="-", shell_complete=candidates.files)
def run(
    configs: Sequence[str],
    enable: Sequence[str],
    cwd: str,
    as_json: bool,
    actors: dict[str, Callable[[], Any]],
    observers: list[Callable[[], Any]],
    audit: str | None,
    events: str,
) -> None:
    """Judge Events with a Catalog's Hooks.

    EVENTS is a JSON Lines file, or stdin if left out. Exits with 0 if every Event passed, 1 if some failed, and 2 for
    bad usage, a broken Catalog or a bad line.

    \b
    Examples:
      hookit run --config hookit.json events.jsonl
      echo '{"event": "tool_call", "toolName": "bash", "input": {"command": "ls"}}' | hookit run --json
    """
    in_force = open_in_force(configs, cwd)
    enabled = chosen_entries(in_force.catalog, enable, required=in_force.required)
    stream = open_events(events)
    observers += actor_options.audit_observers(audit)
    tally: Counter[str] = Counter()
    started = time.monotonic()
    # The reading window bounds the queue, and a replay has no caller who would rather be refused than wait.
    with Engine(actors=actors, observers=observers, max_queue_time=math.inf) as engine:
        open_session = functools.partial(
            engine.session,
            in_force.catalog,
            required=in_force.required,
            project=in_force.project,
            cwd=cwd,
            enabled=enabled,
        )
        shared = open_session()  # now, so that an unknown actor is an error before any line is read
        for item in Replay(read_lines(stream), lambda id_: shared if id_ is None else open_session(id=id_)):
            tally["error" if isinstance(item, BadLine) else verdict_name(item[1])] += 1
            click.echo(_as_json(item) if as_json else _for_people(item))
    if not as_json:
        counts = ", ".join(f"{count} {name}" for name, count in tally.most_common()) or "none was given"
        click.echo(f"\n{counted(tally.total(), 'Event')} in {time.monotonic() - started:.2f} s: {counts}")
    if tally["error"]:
        raise SystemExit(2)
    raise SystemExit(0 if tally.total() == tally["pass"] else 1)
