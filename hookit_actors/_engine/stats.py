"""A snapshot of an Engine."""

from collections.abc import Mapping, Sequence

import attrs
from immutabledict import immutabledict

from hookit_actors._actors.extensions.observer_host import ObserverHost
from hookit_actors._actors.stage import Pipeline
from hookit_actors._engine.pending_table import PendingTable


@attrs.frozen(kw_only=True)
class Stats:
    """The first seven are as of now; the rest count from the Engine's start."""

    sessions: int
    pending: int
    running_commands: int
    queued_commands: int
    running_searches: int
    queued_searches: int
    inboxes: Mapping[str, int]
    """What waits for each stage, HookActor and Observer. The keys are for people, and may change."""

    outcomes: Mapping[str, int]
    """Native Event Outcomes by name. A question counts as `ask`, and a change as `changed`."""

    timeouts: int
    """Originating Hook Results whose cause is `timeout`."""

    refused: int
    """Events that failed closed on arrival: past a cap or a limit, or after a close."""

    faults: int
    """Events that failed closed because of an engine fault."""

    restarts: int
    """Child processes that were lost and had to be replaced."""

    dropped: int
    """Records that an Observer's full inbox did not take."""

    observer_errors: int


def snapshot(sessions: int, table: PendingTable, pipeline: Pipeline, observers: Sequence[ObserverHost]) -> Stats:
    commands = pipeline.runner.commands
    pools = pipeline.runner.workers.pools
    inboxes: dict[str, int] = {}
    for stage in pipeline.stages:
        inboxes[stage.name] = inboxes.get(stage.name, 0) + len(stage.actor_inbox)
    for host in list(pipeline.hook_actors.values()):
        inboxes[host.name] = host.consultations.backlog
    with table.lock:
        for observer in observers:
            inboxes[observer.name] = inboxes.get(observer.name, 0) + observer.backlog
        return Stats(
            sessions=sessions,
            pending=len(table.by_key),
            running_commands=commands.slots.shares.held,
            queued_commands=len(commands.slots.waiting),
            running_searches=sum(pool.slots.shares.held for pool in pools),
            queued_searches=sum(len(pool.slots.waiting) for pool in pools),
            inboxes=immutabledict(inboxes),
            outcomes=immutabledict(table.outcomes),
            timeouts=table.timeouts,
            refused=table.refused,
            faults=table.faults,
            restarts=commands.backoff.restarts + sum(pool.backoff.restarts for pool in pools),
            dropped=sum(observer.dropped for observer in observers),
            observer_errors=sum(observer.errors for observer in observers),
        )
