"""What a session's Events are judged by."""

from typing import NamedTuple
from weakref import WeakValueDictionary

from hookit_actors._catalog.catalog import Catalog, Choice
from hookit_actors._engine.hook_index import HookIndex
from hookit_actors._evaluation.hook_set import arrange

_in_use: WeakValueDictionary[object, HookIndex] = WeakValueDictionary()


class Policy(NamedTuple):
    """A session's Catalogs and its choice of entries. It is replaced whole, so an Event never sees half a change."""

    catalog: Catalog
    choice: Choice  # may name entries that a reload has removed, and that may come back
    required: Catalog | None
    enabled: HookIndex  # shared by all the sessions whose Catalogs and choice are equal

    @property
    def present_choice(self) -> Choice:
        return _present(self.catalog, self.choice)


def make_policy(catalog: Catalog, choice: Choice, required: Catalog | None) -> Policy:
    key = (catalog, choice, required)
    index = _in_use.get(key)
    if index is None:
        required_hooks = required.enabled_hooks() if required else ()
        index = HookIndex(arrange(required_hooks, catalog.enabled_hooks(_present(catalog, choice))))
        _in_use[key] = index
    return Policy(catalog, choice, required, index)


def _present(catalog: Catalog, choice: Choice) -> Choice:
    return None if choice is None else frozenset(ref for ref in choice if ref in catalog.entries)
