"""The Enabled Hook Set, and the order in which its Hooks meet an Event."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

import attrs
from immutabledict import immutabledict

from hookit_actors._model.entries import Hook, changes_event

Phase = tuple[Hook, ...]
"""Hooks that are matched together, against the Event as it stands when their Phase begins."""


@attrs.frozen(eq=False)
class HookSet:
    """The Hooks that a session has enabled, with the required ones."""

    hooks: tuple[Hook, ...]  # the required ones first
    required_refs: frozenset[str]
    phases: Mapping[str, tuple[Phase, ...]]  # by the Event's name
    required_patterns: tuple[str, ...]  # of the required `redact` Hooks
    all_patterns: tuple[str, ...]
    reacts: bool  # whether it has a `hook_result` Hook

    def patterns_for(self, hook: Hook) -> tuple[str, ...]:
        """The `redact` patterns that clean this Hook's output. A session's never touch a required Hook's."""
        return self.required_patterns if hook.ref in self.required_refs else self.all_patterns


def arrange(required: tuple[Hook, ...], own: tuple[Hook, ...]) -> HookSet:
    """The HookSet of these required Hooks and these of the session's own."""
    hooks = required + own
    events: set[str] = {hook.event for hook in hooks}
    phases = {event: tuple(_split(_in_order(event, required, own))) for event in events}
    return HookSet(
        hooks=hooks,
        required_refs=frozenset(hook.ref for hook in required),
        phases=immutabledict(phases),
        required_patterns=_redact_patterns(required),
        all_patterns=_redact_patterns(hooks),
        reacts="hook_result" in events,
    )


def _in_order(event: str, required: Iterable[Hook], own: Iterable[Hook]) -> list[Hook]:
    """Changes come before judgements, so that no guard passes something other than what runs."""
    required_changes, required_judges = _changes_and_judges(event, required)
    own_changes, own_judges = _changes_and_judges(event, own)
    if event == "tool_result":  # required Hooks have the first look at a result
        return required_changes + required_judges + own_changes + own_judges
    return own_changes + required_changes + required_judges + own_judges  # and the last word on a call


def _changes_and_judges(event: str, hooks: Iterable[Hook]) -> tuple[list[Hook], list[Hook]]:
    changes: list[Hook] = []
    judges: list[Hook] = []
    for hook in hooks:
        if hook.event == event:
            (changes if changes_event(hook) else judges).append(hook)
    return changes, judges


def _role(hook: Hook) -> str:
    if hook.redact:
        return "redacts"
    return "rewrites" if changes_event(hook) else "judges"


def _split(hooks: list[Hook]) -> Iterator[Phase]:
    """Consecutive Hooks that judge, or that redact, share a Phase. Each Hook that rewrites has its own."""
    for role, neighbours in groupby(hooks, _role):
        if role == "rewrites":
            yield from ((hook,) for hook in neighbours)
        else:
            yield tuple(neighbours)


def _redact_patterns(hooks: Iterable[Hook]) -> tuple[str, ...]:
    return tuple(pattern for hook in hooks for pattern in hook.redact)
