"""May a session use this Catalog?"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import attrs

from hookit_actors._catalog import starters
from hookit_actors._catalog.catalog import Catalog, written_entries
from hookit_actors._engine.registry import ALWAYS_ALLOWED, Registry
from hookit_actors._model.entries import Hook, runs_commands
from hookit_actors._model.faults import logger
from hookit_actors._model.text import printable, quoted, shortened
from hookit_actors._process.threads import NoThreadError
from hookit_actors.errors import CatalogError, EngineError


def _names(names: Iterable[str] | None) -> frozenset[str] | None:
    if isinstance(names, str):
        raise EngineError("Limits: actors takes a list of names, not one string")
    return None if names is None else frozenset(names)


@attrs.frozen(kw_only=True)
class Limits:
    """What a tenant's Catalog may ask for."""

    shell: bool = True
    """Whether it may run commands. `true` and `false` are not commands."""

    actors: frozenset[str] | None = attrs.field(default=None, converter=_names)
    """The actors that it may name. None allows all."""

    timeout: float | None = None
    """The longest `timeout` of a Hook that runs a command or an actor."""

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.shell, bool):
            raise EngineError("Limits: shell must be True or False")
        if self.timeout is not None and not (isinstance(self.timeout, int | float) and self.timeout > 0):
            raise EngineError("Limits: timeout must be a number above 0")


NO_LIMITS = Limits()


class _Conditions(NamedTuple):
    required_digest: str | None
    limits: Limits


class Admission:
    """Remembers what it admitted, so that opening a session costs the same for any size of Catalog."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._warned_of: set[str] = set()
        self._admitted: WeakKeyDictionary[Catalog, set[_Conditions]] = WeakKeyDictionary()

    def check(self, catalog: Catalog, required: Catalog | None, limits: Limits) -> None:
        """Raises CatalogError with everything that these limits, this Engine or the required Hooks refuse."""
        conditions = _Conditions(required.digest if required else None, limits)
        if conditions in self._admitted.get(catalog, ()):
            return
        problems = []
        for hook in required.enabled_hooks() if required else ():
            assert required
            problems += [_at(required, hook.ref, problem) for problem in self._problems(hook, NO_LIMITS)]
            own = written_entries(catalog).get(hook.ref)
            if own is not None and not starters.is_as_packaged(hook.ref, own):
                problems.append(_at(catalog, hook.ref, "is the reference of a required Hook; choose another name"))
        for ref, entry in catalog.entries.items():
            if isinstance(entry, Hook):
                problems += [_at(catalog, ref, problem) for problem in self._problems(entry, limits)]
        if problems:
            raise CatalogError(problems)
        self._admitted.setdefault(catalog, set()).add(conditions)

    def _problems(self, hook: Hook, limits: Limits) -> Iterator[str]:
        if runs_commands(hook) and not limits.shell:
            yield "runs a command in its shell or when, which this session's limits forbid"
        has_limited_actor = hook.actor is not None and hook.actor not in ALWAYS_ALLOWED
        if limits.timeout and hook.timeout > limits.timeout and (has_limited_actor or runs_commands(hook)):
            yield f"timeout: {hook.timeout:g} s is more than this session's limit of {limits.timeout:g} s"
        if hook.actor is None:
            return
        if has_limited_actor and limits.actors is not None and hook.actor not in limits.actors:
            yield f"actor: {quoted(hook.actor)} is not among those that this session's limits allow"
            return
        try:
            host = self._registry.get(hook.actor)
        except NoThreadError:  # no fault of the Catalog's
            raise
        except EngineError as error:
            yield f"actor: {printable(error)}"
            return
        if host.lacks_state_file and hook.actor not in self._warned_of:
            self._warned_of.add(hook.actor)
            logger.warning("%s does nothing, since this Engine has no `state=` file.", printable(hook.ref))
        try:
            host.extension.check_options(hook.options)
        except Exception as error:
            yield f"with: {printable(error if isinstance(error, ValueError) else repr(error))}"


def _at(catalog: Catalog, ref: str, problem: str) -> str:
    return f"{printable(catalog.origins[ref])}: {shortened(ref)}: {problem}"
