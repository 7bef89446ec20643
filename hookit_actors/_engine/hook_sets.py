"""The Enabled Hook Sets that are in use. Sessions with the same Catalogs and choice of entries share one."""

from weakref import WeakValueDictionary

from hookit_actors._catalog.catalog import Catalog, Choice
from hookit_actors._rules.hookset import HookSet

_in_use: WeakValueDictionary[object, HookSet] = WeakValueDictionary()


def hook_set(catalog: Catalog, choice: Choice, required: Catalog | None) -> HookSet:
    key = (catalog, choice, required)
    found = _in_use.get(key)
    if found is None:
        # A choice may name entries that a reload has removed.
        present = None if choice is None else choice & catalog.entries.keys()
        required_hooks = required.enabled_hooks() if required else ()
        found = HookSet(required_hooks + catalog.enabled_hooks(present), catalog.digest)
        _in_use[key] = found
    return found
