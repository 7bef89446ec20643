"""The Enabled Hook Set, and the order in which its Hooks meet an Event."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

import attrs
from immutabledict import immutabledict

from hookit_actors._evaluation.hook_index import HookIndex, build_index
from hookit_actors._model.entries import Hook, changes_event, is_starter, placement

_ACTOR_COST = 20
_CHARACTERS_PER_COST = 4096


Phase = HookIndex
"""Hooks that are matched together, against the Event as it stands when their Phase begins."""


@attrs.frozen(eq=False)
class HookSet:
    """The Hooks that a session has enabled, with the required ones."""

    hooks: tuple[Hook, ...]  # the required ones first
    required_refs: frozenset[str]
    phases: Mapping[str, tuple[Phase, ...]]  # by the Event's name
    required_patterns: tuple[str, ...]  # of the required `redact` Hooks
    all_patterns: tuple[str, ...]
    with_actors: tuple[Hook, ...]
    reacts: bool  # whether it has a `hook_result` Hook
    uses_work_trees: bool  # whether the session's own Hooks include a starter Hook
    reactions_cost: int  # of the session's own `hook_result` Hooks

    def cost_of(self, hook: Hook) -> int:
        """What a Hook that matched counts toward a data-only session's limit.

        The reactions that may follow are counted now. Running out after the freeze would cut off the required ones too.
        """
        return self.reactions_cost + (0 if hook.ref in self.required_refs else _cost(hook))

    def patterns_for(self, hook: Hook) -> tuple[str, ...]:
        """The `redact` patterns that clean this Hook's output. A session's never touch a required Hook's."""
        return self.required_patterns if hook.ref in self.required_refs else self.all_patterns


def arrange(required: tuple[Hook, ...], own: tuple[Hook, ...]) -> HookSet:
    """The HookSet of these required Hooks and these of the session's own."""
    hooks = required + own
    events: set[str] = {hook.event for hook in hooks}
    phases = {event: tuple(_phases(event, required, own)) for event in events}
    return HookSet(
        hooks=hooks,
        required_refs=frozenset(hook.ref for hook in required),
        phases=immutabledict(phases),
        required_patterns=_redact_patterns(required),
        all_patterns=_redact_patterns(hooks),
        with_actors=tuple(hook for hook in hooks if hook.actor),
        reacts="hook_result" in events,
        uses_work_trees=any(map(is_starter, own)),
        reactions_cost=sum(_cost(hook) for hook in own if hook.event == "hook_result"),
    )


def _phases(event: str, required: Iterable[Hook], own: Iterable[Hook]) -> list[Phase]:
    """Changes come before judgements, so that no guard passes something other than what runs."""
    required = [hook for hook in required if hook.event == event]
    own = [hook for hook in own if hook.event == event]
    if event != "tool_result":  # required Hooks have the last word on a call
        return [*_changes(own), *_changes(required), *_judges(required + own)]
    # A result is seen first by the Hooks that are trusted most, so that no other can hide something from them.
    approved = [hook for hook in own if not placement(hook).is_unapproved]
    unapproved = [hook for hook in own if placement(hook).is_unapproved]
    phases: list[Phase] = []
    waiting: list[Hook] = []  # judges, which share a Phase with the next ones unless a change comes between
    for hooks in (required, approved, unapproved):
        if changes := list(_changes(hooks)):
            phases += [*_judges(waiting), *changes]
            waiting = []
        waiting += hooks
    return [*phases, *_judges(waiting)]


def _changes(hooks: Iterable[Hook]) -> Iterator[Phase]:
    """Consecutive Hooks that redact share a Phase, and so search the same text. Each that rewrites has its own."""
    for redacts, neighbours in groupby(filter(changes_event, hooks), lambda hook: bool(hook.redact)):
        if redacts:
            yield build_index(tuple(neighbours))
        else:
            yield from (build_index((hook,)) for hook in neighbours)


def _judges(hooks: Iterable[Hook]) -> Iterator[Phase]:
    if judges := tuple(hook for hook in hooks if not changes_event(hook)):
        yield build_index(judges)


def _redact_patterns(hooks: Iterable[Hook]) -> tuple[str, ...]:
    return tuple(pattern for hook in hooks for pattern in hook.redact)


def _cost(hook: Hook) -> int:
    """A HookActor is shared by all sessions, so it counts more. So does a long description, which each text copies."""
    return (_ACTOR_COST if hook.actor else 1) + (len(hook.ref) + len(hook.description)) // _CHARACTERS_PER_COST
