"""What a session's Events are judged by."""

from collections.abc import Callable
from weakref import WeakValueDictionary

import attrs

from hookit_actors._catalog.catalog import Catalog, Choice, whole, without
from hookit_actors._evaluation.hook_set import HookSet, arrange
from hookit_actors._model.faults import logger
from hookit_actors._model.text import printable

_hook_sets: WeakValueDictionary[object, HookSet] = WeakValueDictionary()


@attrs.frozen(eq=False, repr=False)
class Policy:
    """A session's Catalogs and its choice of entries. It is replaced whole, so an Event never sees half a change."""

    catalog: Catalog
    choice: Choice  # may name entries that a reload has removed, and that may come back
    required: Catalog | None
    enabled: HookSet  # shared by all the sessions whose Catalogs and choice are equal

    @property
    def present_choice(self) -> Choice:
        return _present(self.catalog, self.choice)


# By the Catalogs' identity, which is safe for as long as the Policy holds them.
_policies: WeakValueDictionary[object, Policy] = WeakValueDictionary()


def make_policy(catalog: Catalog, choice: Choice, required: Catalog | None) -> Policy:
    """Sessions with the very same Catalogs and choice share one, so that an idle session stays small."""
    key = (id(catalog), choice, id(required))
    policy = _policies.get(key)
    if policy is None:
        policy = Policy(catalog, choice, required, _hook_set_of(catalog, choice, required))
        _policies[key] = policy
    return policy


def _hook_set_of(catalog: Catalog, choice: Choice, required: Catalog | None) -> HookSet:
    key = (catalog, choice, required)
    hook_set = _hook_sets.get(key)
    if hook_set is None:
        required_hooks = required.enabled_hooks() if required else ()
        taken = {hook.ref for hook in required_hooks}  # Both may `use` a starter Hook, which then runs once.
        own_hooks = tuple(hook for hook in catalog.enabled_hooks(_present(catalog, choice)) if hook.ref not in taken)
        hook_set = arrange(required_hooks, own_hooks)
        _hook_sets[key] = hook_set
    return hook_set


def with_catalog(policy: Policy, catalog: Catalog) -> Policy:
    return make_policy(catalog, policy.choice, policy.required)


def requiring(required: Catalog) -> Callable[[Policy], Policy]:
    """The change to this required Catalog.

    A session's own entry that has a required Hook's reference is left out for as long as that is required. Refusing it
    would let one tenant hold up the host's new rules for all.
    """
    taken = {hook.ref for hook in required.enabled_hooks()}
    reduced: dict[int, Catalog] = {}  # by the identity of a session's Catalog

    def change(policy: Policy) -> Policy:
        catalog = whole(policy.catalog)
        if clashes := taken & catalog.entries.keys():
            if id(catalog) not in reduced:
                logger.warning("%s is now required, so a session's own entry is left out.", printable(min(clashes)))
                reduced[id(catalog)] = without(catalog, clashes)
            catalog = reduced[id(catalog)]
        return make_policy(catalog, policy.choice, required)

    return change


def _present(catalog: Catalog, choice: Choice) -> Choice:
    return None if choice is None else frozenset(ref for ref in choice if ref in catalog.entries)
