"""What a session's Events are judged by. Sessions with the same Catalog and choice share these."""

import functools
import itertools
import threading
from collections.abc import Iterable
from weakref import WeakValueDictionary

import attrs

from hookit_actors import Catalog, EngineError, Hook

Choice = frozenset[str] | None
_RECENT = 32


@attrs.frozen(eq=False)
class Parcel:
    """A Catalog, and the number by which nodes know it. They keep it for as long as this object lives."""

    number: int
    catalog: Catalog


@attrs.frozen(eq=False)
class Terms:
    parcel: Parcel
    required: Parcel | None
    choice: Choice  # without the entries that a reload has removed
    hooks: tuple[Hook, ...]


class Shelf:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._numbers = itertools.count(1)
        self._parcels: WeakValueDictionary[object, Parcel] = WeakValueDictionary()
        self._terms: WeakValueDictionary[object, Terms] = WeakValueDictionary()
        # Short sessions that follow each other must not send their Catalog again and again.
        self._keep = functools.lru_cache(_RECENT)(lambda parcel: None)

    def parcel(self, catalog: Catalog, option: str) -> Parcel:
        if not isinstance(catalog, Catalog):
            raise EngineError(f"{option} must be a Catalog, not {type(catalog).__name__}; see Catalog.load")
        key = (catalog.digest, *catalog.origins.values())  # a refusal must not name another tenant's file
        with self._lock:
            parcel = self._parcels.setdefault(key, Parcel(next(self._numbers), catalog))
        self._keep(parcel)
        return parcel

    def terms(self, parcel: Parcel, required: Parcel | None, choice: Choice) -> Terms:
        if choice is not None:
            choice = frozenset(ref for ref in choice if ref in parcel.catalog.entries)
        terms = self._terms.get((parcel, required, choice))
        if terms is None:
            hooks = (required.catalog.enabled_hooks() if required else ()) + parcel.catalog.enabled_hooks(choice)
            terms = self._terms[parcel, required, choice] = Terms(parcel, required, choice, hooks)
        return terms


def choose(catalog: Catalog, enabled: Iterable[str] | None) -> Choice:
    refs = enabled if enabled is None or isinstance(enabled, str) else list(enabled)
    if refs is not None:
        catalog.enabled_hooks(refs)  # refuses what a local session would
    return None if refs is None else frozenset(refs)
