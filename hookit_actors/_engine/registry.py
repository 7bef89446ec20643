"""Finding a HookActor by name: the host's own, then the stock ones, then those of other packages."""

import pkgutil
import threading
from collections.abc import Callable, Mapping

from hookit_actors._actors.deciders import Decider
from hookit_actors._model.extensions import HookActor
from hookit_actors._model.text import printable, quoted, suggestion
from hookit_actors._process.loop import Loop
from hookit_actors.errors import EngineError

ENTRY_POINTS = "hookit_actors.actors"
_STOCK = {
    "ask": "hookit_actors.stock:Ask",
    "budget": "hookit_actors.stock:Budget",
    "loop-guard": "hookit_actors.stock:LoopGuard",
}


def find_factory(name: str, own: Mapping[str, object]) -> Callable[[], HookActor]:
    """The stock or installed actor of that name. `own` only serves the suggestion."""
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
    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._lock = threading.Lock()
        self._closed = False
        self.deciders: dict[str, Decider] = {}

    def start(self, name: str, factory: Callable[[], HookActor]) -> None:
        decider = Decider(name, factory, self._loop)
        decider.build()
        self.deciders[name] = decider

    def get(self, name: str) -> Decider:
        """Those that the host did not pass start when a Catalog first names them."""
        with self._lock:
            if self._closed:
                raise EngineError("the Engine is closed")
            if name not in self.deciders:
                self.start(name, find_factory(name, self.deciders))
            return self.deciders[name]

    def close(self) -> list[Decider]:
        with self._lock:
            self._closed = True
            for decider in self.deciders.values():
                decider.stop()
            return list(self.deciders.values())
