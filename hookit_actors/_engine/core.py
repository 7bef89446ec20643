"""The machinery behind an Engine and its sessions: starting it, feeding it and shutting it down."""

import atexit
import itertools
import os
import threading
from collections.abc import Callable, Iterable, Mapping

from immutabledict import immutabledict

from hookit_actors._actors.concluding import Aggregator, Reaction
from hookit_actors._actors.deciders import SessionClosed
from hookit_actors._actors.filter import Filter
from hookit_actors._actors.hosting import CLOSE_PATIENCE
from hookit_actors._actors.invoking import Precondition, Shell
from hookit_actors._actors.messages import Round, Select
from hookit_actors._actors.scribe import Scribe
from hookit_actors._actors.stage import Pipeline
from hookit_actors._actors.tickets import Seat, Ticket
from hookit_actors._actors.watchers import Watcher
from hookit_actors._catalog.files import agent_directory
from hookit_actors._engine.admission import Admission
from hookit_actors._engine.ledger import Ledger
from hookit_actors._engine.registry import Registry
from hookit_actors._engine.stats import Stats
from hookit_actors._model.context import Context
from hookit_actors._model.events import Event
from hookit_actors._model.extensions import HookActor, Observer
from hookit_actors._model.kinds import KINDS
from hookit_actors._process.runner import Runner
from hookit_actors._rules.environment import inherited
from hookit_actors._rules.hookset import HookSet
from hookit_actors.errors import EngineError

_NO_HOOKS = HookSet((), "")
_ABORT_PATIENCE = 2.0


class Core:
    def __init__(self, ambient: Mapping[str, str], max_commands: int, max_pending: int, max_queue_time: float) -> None:
        self._pid = os.getpid()
        self._ambient = ambient
        self._max_queue_time = max_queue_time
        self._watchers: list[Watcher] = []
        self._seats: dict[str, Seat] = {}
        self._closing = threading.Lock()
        self._done = threading.Event()
        self.numbers = itertools.count(1)
        self.runner = Runner(inherited(ambient, "the ambient environment (base_env)"), max_commands)
        self._ledger = Ledger(max_pending, self._watchers)
        self._registry = Registry(self.runner.loop)
        self._pipeline = Pipeline(self.runner, self._registry.deciders)
        self.admission = Admission(self._registry)

    def start(self, actors: Mapping[str, Callable[[], HookActor]], observers: Iterable[Callable[[], Observer]]) -> None:
        atexit.register(self.close)
        logging = self._ambient.get("PIHOOKIT_LOG_ENV", "").lower() == "true"
        log = agent_directory(None, {**os.environ, **self._ambient}) / ".hook-env-log" if logging else None
        pipeline = self._pipeline
        stages = [stage(pipeline) for stage in (Precondition, Shell, Aggregator, Reaction)]
        for stage in (Filter(pipeline, logging=logging), Scribe(pipeline, log), *stages):
            pipeline.stages[stage.name] = stage
            stage.thread.start()
        for name, factory in actors.items():
            self._registry.start(name, factory)
        for observer in observers:
            self._watchers.append(Watcher(observer))
            self._watchers[-1].build()

    @property
    def forked(self) -> bool:
        return os.getpid() != self._pid

    def check_process(self) -> None:
        if self.forked:
            raise EngineError("an Engine's threads do not survive fork(); make a new Engine in this process")

    def check_open(self) -> None:
        self.check_process()
        if self._ledger.closed:
            raise EngineError("the Engine is closed")

    def seat(self, seat: Seat) -> None:
        with self._ledger.lock:
            self.check_open()
            if self._seats.setdefault(seat.id, seat) is not seat:
                raise EngineError(f"a session with the id {seat.id!r} is already open")

    def unseat(self, seat: Seat) -> None:
        if self.forked:
            return
        with self._ledger.lock:  # so that actors hear of it before a new session takes the id
            if seat.closed:
                return
            seat.closed = True
            del self._seats[seat.id]
            for decider in list(self._registry.deciders.values()):
                decider.actor_ref.tell(SessionClosed(seat.id))
        for ticket in self._ledger.tickets(seat):
            ticket.abort(self.runner.loop)

    def submit(self, seat: Seat, hooks: HookSet, event: Event, context: Context) -> Ticket:
        self.check_process()
        ticket = Ticket(seat, event, hooks.digest, self._max_queue_time, self._ledger.settle)
        if context.aborted:
            ticket.stopped_at = ticket.since
            hooks = _NO_HOOKS if KINDS[event.name].skipped_if_aborted else hooks
        if refusal := self._ledger.admit(ticket):
            ticket.fail(refusal)
        else:
            self._pipeline.tell("Filter", Select(Round(ticket, context, hooks, event)))
        return ticket

    def stats(self) -> Stats:
        self.check_process()
        ledger, commands, lanes = self._ledger, self.runner.commands, self.runner.searches.lanes
        inboxes = {name: len(stage.actor_inbox) for name, stage in self._pipeline.stages.items()}
        inboxes |= {decider.name: len(decider.slots.waiting) for decider in list(self._registry.deciders.values())}
        with ledger.lock:
            for watcher in self._watchers:
                inboxes[watcher.name] = inboxes.get(watcher.name, 0) + watcher.backlog
            return Stats(
                sessions=len(self._seats),
                pending=ledger.shares.held,
                running_commands=commands.slots.shares.held,
                queued_commands=len(commands.slots.waiting),
                running_searches=sum(lane.slots.shares.held for lane in lanes),
                queued_searches=sum(len(lane.slots.waiting) for lane in lanes),
                inboxes=immutabledict(inboxes),
                outcomes=immutabledict(ledger.outcomes),
                timeouts=ledger.timeouts,
                refused=ledger.refused,
                faults=ledger.faults,
                restarts=commands.backoff.restarts + sum(lane.backoff.restarts for lane in lanes),
                dropped=sum(watcher.dropped for watcher in self._watchers),
                observer_errors=sum(watcher.errors for watcher in self._watchers),
            )

    def close(self, grace: float = 0) -> None:
        if self.forked:
            return
        with self._ledger.lock:
            self._ledger.closed = True
        try:
            self._ledger.wait_until_empty(grace)
        finally:  # Ctrl-C cuts the grace short, not the closing
            if self._closing.acquire(blocking=False):
                try:
                    self._shut_down()
                finally:
                    self._done.set()
            elif not threading.current_thread().name.startswith("hookit-"):  # the closer may be waiting for ours
                self._done.wait(30)

    def _shut_down(self) -> None:
        atexit.unregister(self.close)
        for ticket in self._ledger.tickets():
            ticket.abort(self.runner.loop, end=True)
        self._ledger.wait_until_empty(_ABORT_PATIENCE)
        for ticket in self._ledger.tickets():
            ticket.fail("the engine is closed")
        for seat in list(self._seats.values()):
            self.unseat(seat)
        stages = list(self._pipeline.stages.values())
        for actor in (*stages, *self._watchers):
            if actor.actor_ref.is_alive():
                actor.stop()
        self.runner.close()
        for stopped in (*stages, *self._registry.close()):
            stopped.join(CLOSE_PATIENCE)
        for watcher in self._watchers:
            watcher.drain()
