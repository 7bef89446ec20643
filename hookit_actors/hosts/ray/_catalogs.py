"""The numbers by which nodes know Catalogs, so that each crosses to a node only once."""

import functools
import itertools
import threading
from typing import NamedTuple
from weakref import WeakValueDictionary

import attrs

from hookit_actors import Catalog
from hookit_actors._catalog.catalog import Choice
from hookit_actors._engine.policy import Policy

_RECENT = 32


@attrs.frozen(eq=False)
class NumberedCatalog:
    """Nodes keep the Catalog for as long as this object lives."""

    number: int
    catalog: Catalog


class PolicyNumbers(NamedTuple):
    """A Policy, as it is sent to a node with each Event."""

    catalog: int
    required: int | None
    choice: Choice


class NumberedPolicy(NamedTuple):
    policy: Policy
    catalogs: tuple[NumberedCatalog, ...]  # that the node must have
    numbers: PolicyNumbers


class CatalogNumbers:
    """Gives equal Catalogs from the same files one number. Any thread may use it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._numbers = itertools.count(1)
        self._in_use: WeakValueDictionary[object, NumberedCatalog] = WeakValueDictionary()
        # Short sessions that follow each other must not send their Catalog again and again.
        self._keep_alive = functools.lru_cache(_RECENT)(lambda numbered: None)

    def of_policy(self, policy: Policy) -> NumberedPolicy:
        own = self._of_catalog(policy.catalog)
        if policy.required is None:
            return NumberedPolicy(policy, (own,), PolicyNumbers(own.number, None, policy.present_choice))
        required = self._of_catalog(policy.required)
        return NumberedPolicy(
            policy, (own, required), PolicyNumbers(own.number, required.number, policy.present_choice)
        )

    def _of_catalog(self, catalog: Catalog) -> NumberedCatalog:
        key = (catalog.digest, *catalog.origins.values())  # a refusal must not name another tenant's file
        with self._lock:
            numbered = self._in_use.setdefault(key, NumberedCatalog(next(self._numbers), catalog))
        self._keep_alive(numbered)
        return numbered
