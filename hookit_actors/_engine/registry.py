"""Finding a HookActor by name: the host's own, then the stock ones, then those of other packages."""

import threading
from collections.abc import Callable
from pathlib import Path

from hookit_actors._actors.extensions.hook_actor_host import HookActorHost
from hookit_actors._actors.extensions.host import CLOSE_TIMEOUT_SECONDS
from hookit_actors._engine.plugins import PluginKind
from hookit_actors._model.extensions import HookActor
from hookit_actors._process.runner import Runner
from hookit_actors.errors import EngineError

_STOCK = {
    "ask": "hookit_actors.stock:Ask",
    "budget": "hookit_actors.stock:Budget",
    "checkpoint": "hookit_actors.stock:Checkpoints",
    "known-secrets": "hookit_actors.stock:KnownSecrets",
    "loop-guard": "hookit_actors.stock:LoopGuard",
    "unsaved-work": "hookit_actors.stock:UnsavedWork",
}
ACTORS = PluginKind("actor", "hookit_actors.actors", _STOCK)
# The starter Hooks' actors keep to a data-only session's rules themselves, so `Limits` need not list them.
ALWAYS_ALLOWED = frozenset({"checkpoint", "unsaved-work", "known-secrets"})


class Registry:
    """The HookActors that an Engine has started, by name."""

    def __init__(self, runner: Runner, state: Path | None) -> None:
        self.hosts: dict[str, HookActorHost] = {}
        self.lock = threading.RLock()
        self._runner = runner
        self._state = state
        self._is_closed = False

    def start(self, name: str, factory: Callable[[], HookActor]) -> None:
        host = HookActorHost(name, factory, self._runner, self._state)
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
                self.start(name, ACTORS.find(name, also_known=self.hosts).load())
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
