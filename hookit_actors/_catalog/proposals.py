"""From Plans to what a person is shown and asked, and from their yes to the edit.

The `hookit` command and Pi's panel both come this way. Nothing here prints, and every refusal is a CatalogError.
"""

import shlex
from collections.abc import Iterator, Sequence

import attrs

from hookit_actors._catalog.catalog import Catalog, default_choice
from hookit_actors._catalog.differences import describe_change
from hookit_actors._catalog.editing import Change
from hookit_actors._catalog.installing import Plan, source_of
from hookit_actors._model.entries import Preset
from hookit_actors._model.text import printable


@attrs.frozen(kw_only=True)
class Proposal:
    """Changes that the files would accept, and that are not yet made."""

    plans: tuple[Plan, ...]

    review: tuple[str, ...]
    """Lines to show before asking. They are safe for a terminal."""

    question: str | None
    """What the user must say yes to first, if anything."""

    notices: tuple[str, ...] = ()
    """To show before asking, such as that a Hook will no longer be enabled."""

    not_enabled: tuple[str, ...] = ()
    """New entries that do nothing until they are enabled. A Preset stands for its members."""


def propose(plans: Sequence[Plan]) -> Proposal:
    """For Plans that install or update."""
    review: list[str] = []
    notices: list[str] = []
    not_enabled: list[str] = []
    for plan in plans:
        enabled = _enabled(plan.file.preview(list(plan.changes.values())))
        review += describe_plan(plan, enabled)
        notices += plan.notes
        notices += _dropped_members(plan, enabled)
        not_enabled += _not_enabled(plan, enabled)
    return Proposal(
        plans=tuple(plans),
        review=tuple(review),
        question="These Hooks run commands with your rights. Go ahead?" if review else None,
        notices=tuple(notices),
        not_enabled=tuple(not_enabled),
    )


def propose_removal(plans: Sequence[Plan]) -> Proposal:
    """For Plans that remove. Only the user's own work needs a yes, since the rest can be installed again."""
    review: list[str] = []
    for plan in plans:
        plan.file.preview(plan.due)
        for change in plan.due:
            if source_of(change.ref) == "local" or plan.edited(change.ref):
                review += [*describe_change(change, "your own work"), ""]
    question = "It cannot be installed again. Remove it?" if review else None
    return Proposal(plans=tuple(plans), review=tuple(review), question=question)


def apply(proposal: Proposal) -> list[str]:
    """Make the changes, unless some file would now refuse its own. Returns notices for the user."""
    plans = [plan for plan in proposal.plans if plan.changes]
    catalogs = [plan.file.preview(list(plan.changes.values())) for plan in plans]
    notices = []
    for plan, catalog in zip(plans, catalogs, strict=True):
        if notice := plan.file.apply(list(plan.changes.values())):
            notices.append(notice)
        for change in plan.due:
            if change.after is None:
                notices += _left_behind(change.ref, catalog)
    return notices


def describe_plan(plan: Plan, enabled: set[str] | None = None) -> Iterator[str]:
    """What would be installed or updated, by where it comes from. `enabled` are the entries that would then be."""
    due = plan.due
    for remote in dict.fromkeys(change.remote for change in due):
        yield printable(f"From {remote} into {plan.file.path}:" if remote else f"Into {plan.file.path}:")
        yield ""
        for change in due:
            if change.remote == remote:
                yield from describe_change(change, _remark(plan, change, enabled))
                yield ""


def _enabled(catalog: Catalog) -> set[str]:
    return {hook.ref for hook in catalog.enabled_hooks()} | default_choice(catalog)


def _remark(plan: Plan, change: Change, enabled: set[str] | None) -> str:
    remarks = ["changed" if change.before else "new"]
    if enabled is not None:
        remarks.append("enabled" if change.ref in enabled else "not enabled")
    if plan.edited(change.ref):
        remarks.append("replaces your edits")
    if change.ref in plan.replacements:
        remarks.append(plan.replacements[change.ref])
    return ", ".join(remarks)


def _dropped_members(plan: Plan, enabled: set[str]) -> Iterator[str]:
    """A notice for each Hook that stays installed but goes off, because its Preset no longer lists it."""
    enabled_before = _enabled(plan.file.preview([]))
    for change in plan.due:
        earlier = change.before or plan.replaced.get(change.ref, {})
        for member in earlier.get("preset", ()):
            if member in enabled_before and member not in enabled:
                keep = f"hookit enable {shlex.quote(member)}"
                yield f"{change.ref} no longer lists {member}, which stays installed but goes off. `{keep}` keeps it."


def _not_enabled(plan: Plan, enabled: set[str]) -> Iterator[str]:
    new = {change.ref: change.after for change in plan.due if change.after and not change.before}
    hooks_off = {ref for ref, entry in new.items() if "preset" not in entry and ref not in enabled}
    members = {member for entry in new.values() for member in entry.get("preset", ())}
    for ref, entry in new.items():
        if hooks_off.intersection(entry.get("preset", ())) or (ref in hooks_off and ref not in members):
            yield ref


def _left_behind(ref: str, catalog: Catalog) -> Iterator[str]:
    """What remains of an entry that was removed."""
    presets = [entry.ref for entry in catalog.entries.values() if isinstance(entry, Preset) and ref in entry.preset]
    if ref in catalog.entries:
        yield f"The entry {ref} of {catalog.origins[ref]} takes its place."
    elif presets:
        yield f"{ref} is still listed by {' and '.join(presets)}."
