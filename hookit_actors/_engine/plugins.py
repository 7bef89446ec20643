"""Finding the HookActors and Observers that are stock or installed, and noticing when their code has changed."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from hookit_actors._catalog.stamps import Stamps
from hookit_actors._model.text import printable, quoted, suggestion
from hookit_actors.errors import EngineError

# Imported code belongs to the process, and so does the record of where it came from.
_code_stamps = Stamps()
_stamps_lock = threading.Lock()


class Plugin(NamedTuple):
    name: str
    target: str  # module:factory
    package: str | None = None  # with its version; None for a stock one

    def load(self) -> Callable[..., Any]:
        """Import its factory. Raises EngineError."""
        import pkgutil  # Most Catalogs name no actor.

        try:
            factory: Callable[..., Any] = pkgutil.resolve_name(self.target)
        except Exception as error:
            cause = printable(error)
            raise EngineError(f"{quoted(self.name)} cannot be imported from {self.target}: {cause}") from error
        finally:
            if self.package:
                _watch(_loaded_files_of(self.target.partition(":")[0].partition(".")[0]))
        return factory


class PluginKind(NamedTuple):
    noun: str
    entry_point_group: str
    stock: Mapping[str, str]  # the target of each name

    def offered(self) -> list[Plugin]:
        """The stock ones, and then those of installed packages. Nothing is imported."""
        return [*(Plugin(name, target) for name, target in self.stock.items()), *self._installed()]

    def find(self, name: str, *, also_known: Iterable[str] = ()) -> Plugin:
        """A stock one comes first. `also_known` only serves the suggestion. Raises EngineError."""
        if name in self.stock:
            return Plugin(name, self.stock[name])
        installed = self._installed()
        by_target = {plugin.target: plugin for plugin in installed if plugin.name == name}
        if not by_target:
            hint = suggestion(name, [*also_known, *self.stock, *(plugin.name for plugin in installed)])
            raise EngineError(f"no {self.noun} is named {quoted(name)}{hint}")
        if len(by_target) > 1:
            raise EngineError(f"several packages offer {quoted(name)} ({', '.join(sorted(by_target))}); keep one")
        (plugin,) = by_target.values()
        return plugin

    def _installed(self) -> list[Plugin]:
        from importlib.metadata import entry_points

        # Installing, upgrading or removing any package changes the listing of one of these folders.
        _watch(map(os.path.abspath, sys.path))
        plugins = []
        for point in entry_points(group=self.entry_point_group):
            assert point.dist
            plugins.append(Plugin(point.name, point.value, f"{point.dist.name} {point.dist.version}"))
        return sorted(plugins)


def plugins_are_current() -> bool:
    """False once a new process might get other code than this one has. It only calls `stat`."""
    with _stamps_lock:
        return _code_stamps.are_current()


def _watch(paths: Iterable[str]) -> None:
    with _stamps_lock:
        for path in paths:
            _code_stamps.add(path, with_listing=True)


def _loaded_files_of(package: str) -> list[str]:
    """In an editable install they change in place."""
    modules = [module for name, module in list(sys.modules.items()) if name.partition(".")[0] == package]
    return [file for module in modules if (file := getattr(module, "__file__", None))]
