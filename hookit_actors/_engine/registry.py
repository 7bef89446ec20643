"""Finding a HookActor by name: the host's own, then the stock ones, then those of other packages."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from hookit_actors._actors.extensions.hook_actor_host import HookActorHost
from hookit_actors._actors.extensions.host import CLOSE_TIMEOUT_SECONDS
from hookit_actors._model.extensions import HookActor
from hookit_actors._model.text import printable, quoted, suggestion
from hookit_actors._process.runner import Runner
from hookit_actors.errors import EngineError

ENTRY_POINTS = "hookit_actors.actors"
_STOCK = {
    "ask": "hookit_actors.stock:Ask",
    "budget": "hookit_actors.stock:Budget",
    "checkpoint": "hookit_actors.stock:Checkpoints",
    "known-secrets": "hookit_actors.stock:KnownSecrets",
    "loop-guard": "hookit_actors.stock:LoopGuard",
    "unsaved-work": "hookit_actors.stock:UnsavedWork",
}
# The starter Hooks' actors keep to a data-only session's rules themselves, so `Limits` need not list them.
ALWAYS_ALLOWED = frozenset({"checkpoint", "unsaved-work", "known-secrets"})


def find_factory(name: str, own: Mapping[str, object]) -> Callable[[], HookActor]:
    """The stock or installed actor of that name. `own` only serves the suggestion."""
    import pkgutil  # most Catalogs name no actor

    target = _STOCK.get(name)
    if target is None:
        from importlib.metadata import entry_points

        offered = entry_points(group=ENTRY_POINTS)
        targets = sorted({point.value for point in offered.select(name=name)})
        if not targets:
            raise EngineError(f"no actor is named {quoted(name)}{suggestion(name, [*own, *_STOCK, *offered.names])}")
        if len(targets) > 1:
            raise EngineError(f"several packages offer {quoted(name)} ({', '.join(targets)}); pass one in `actors`")
        (target,) = targets
    try:
        factory: Callable[[], HookActor] = pkgutil.resolve_name(target)
    except Exception as error:
        raise EngineError(f"{quoted(name)} cannot be imported from {target}: {printable(error)}") from error
    return factory


class Registry:
    """The HookActors that an Engine has started, by name."""

    def __init__(self, runner: Runner, state: Path | None) -> None:
        self.hosts: dict[str, HookActorHost] = {}
        self.lock = threading.RLock()
        self._runner = runner
        self.state_file = state
        self._is_closed = False

    def start(self, name: str, factory: Callable[[], HookActor]) -> None:
        host = HookActorHost(name, factory, self._runner, self.state_file)
        host.build()
        self.hosts[name] = host
        if self._is_closed:  # by a signal handler, while it was being built
            host.ask_to_stop()

    def get(self, name: str) -> HookActorHost:
        """Those that the host did not pass start when a Catalog first names them."""
        with self.lock:
            if self._is_closed:
                raise EngineError("the Engine is closed")
            if name not in self.hosts:
                self.start(name, find_factory(name, self.hosts))
            return self.hosts[name]

    def close(self) -> None:
        """Each actor hears of every closed session first, for as long as it makes progress."""
        with self.lock:
            self._is_closed = True
            hosts = list(self.hosts.values())
        for host in hosts:
            host.ask_to_stop()
        for host in hosts:
            host.drain(CLOSE_TIMEOUT_SECONDS + 0.5)
