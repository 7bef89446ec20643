"""From Plans to what a person is shown and asked, and from their yes to the edit.

The `hookit` command and Pi's panel both come this way. Nothing here prints, and every refusal is a CatalogError.
"""

import contextlib
import shlex
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from hookit_actors._catalog import starters
from hookit_actors._catalog.catalog import Catalog, default_choice
from hookit_actors._catalog.changes import Change, ListChange
from hookit_actors._catalog.differences import ADDED, REMOVED, describe_change, describe_used
from hookit_actors._catalog.entries import name_of, source_of
from hookit_actors._catalog.installing import InstallPlan
from hookit_actors._catalog.starter_copies import has_unedited_cases
from hookit_actors._model.entries import Preset
from hookit_actors._model.text import printable


@attrs.frozen(kw_only=True)
class Proposal:
    """Changes that the files would accept, and that are not yet made."""

    plans: tuple[InstallPlan, ...]

    review: tuple[str, ...]
    """Lines to show before asking. They are safe for a terminal."""

    question: str | None
    """What the user must say yes to first, if anything."""

    notices: tuple[str, ...] = ()
    """To show before asking, such as that a Hook will no longer be enabled."""

    not_enabled: tuple[str, ...] = ()
    """New entries that do nothing until they are enabled. A Preset stands for its members."""


def propose(plans: Sequence[InstallPlan]) -> Proposal:
    """For Plans that install or update."""
    review: list[str] = []
    notices: list[str] = []
    not_enabled: list[str] = []
    for plan in plans:
        enabled = _enabled(plan.file.preview(plan.edits))
        review += describe_plan(plan, enabled)
        notices += plan.notes
        notices += _dropped_members(plan, enabled)
        not_enabled += _not_enabled(plan, enabled)
    warning = "These Hooks run commands with your rights. " if any(map(_brings_code, plans)) else ""
    return Proposal(
        plans=tuple(plans),
        review=tuple(review),
        question=f"{warning}Go ahead?" if review else None,
        notices=tuple(notices),
        not_enabled=tuple(not_enabled),
    )


def propose_removal(plans: Sequence[InstallPlan]) -> Proposal:
    """For Plans that remove. Only the user's own work needs a yes, since the rest can be installed again."""
    review: list[str] = []
    for plan in plans:
        plan.file.preview(plan.edits)
        for change in plan.due:
            if source_of(change.ref) == "local" or plan.edited(change.ref):
                review += [*describe_change(change, "your own work"), ""]
    question = "It cannot be installed again. Remove it?" if review else None
    return Proposal(plans=tuple(plans), review=tuple(review), question=question)


def apply(proposal: Proposal) -> list[str]:
    """Make the changes, unless some file would now refuse its own. Returns notices for the user."""
    plans = [plan for plan in proposal.plans if plan.edits]
    catalogs = [plan.file.preview(plan.edits) for plan in plans]
    notices = []
    for plan, catalog in zip(plans, catalogs, strict=True):
        if notice := plan.file.apply(plan.edits):
            notices.append(notice)
        for change in plan.due:
            if change.after is None and not _gives_way_to_use(plan, change):
                notices += _left_behind(change.ref, catalog, plan.file.path)
        notices += _still_in_force(plan, catalog)
        _delete_stale_cases(plan)
    return notices


def describe_plan(plan: InstallPlan, enabled: set[str] | None = None) -> Iterator[str]:
    """What would be installed or updated, by where it comes from. `enabled` are the entries that would then be."""
    due = [change for change in plan.due if change.after is not None]
    for remote in dict.fromkeys(change.remote for change in due):
        yield printable(f"From {remote} into {plan.file.path}:" if remote else f"Into {plan.file.path}:")
        yield ""
        for change in due:
            if change.remote == remote:
                yield from describe_change(change, _remark(plan, change, enabled))
                yield ""
    if lines := list(_describe_use(plan)):
        yield from (printable(f"In {plan.file.path}:"), "", *lines, "")


def _describe_use(plan: InstallPlan) -> Iterator[str]:
    """What changes about the starter Hooks, which are named and not copied."""
    for listing in plan.listings:
        yield f"{ADDED if listing.is_listed else REMOVED} {listing.key}: {printable(listing.ref)}"
        if listing.key == "use" and listing.is_listed:
            yield from describe_used(listing.ref, plan.replacements)
    for change in plan.due:
        if change.after is None and change.ref not in plan.superseded:
            yield from describe_change(change, "the package's own replaces your edits")
    if plan.superseded:
        names = ", ".join(map(name_of, plan.superseded))
        yield from _wrapped(f"These unedited copies are deleted, since the package has them: {names}.")
    if plan.stale_cases:
        names = ", ".join(path.name for path in plan.stale_cases)
        yield from _wrapped(f"So are their unedited cases in {plan.stale_cases[0].parent}: {names}.")


def _wrapped(text: str) -> list[str]:
    return ["", *textwrap.wrap(printable(text), 100, break_on_hyphens=False, break_long_words=False)]


def _brings_code(plan: InstallPlan) -> bool:
    used = [listing.ref for listing in plan.listings if listing.key == "use"]
    return any(change.after for change in plan.due) or any(map(starters.runs_a_command, used))


def _gives_way_to_use(plan: InstallPlan, change: Change) -> bool:
    return change.ref in plan.superseded or ListChange("use", change.ref, is_listed=True) in plan.listings


def _delete_stale_cases(plan: InstallPlan) -> None:
    for path in filter(has_unedited_cases, plan.stale_cases):  # One may have been edited since it was shown.
        path.unlink()
        with contextlib.suppress(OSError):
            path.parent.rmdir()  # only once it is empty


def _still_in_force(plan: InstallPlan, catalog: Catalog) -> Iterator[str]:
    """A notice for each reference that was taken out of `use`, and that another file brings."""
    for listing in plan.listings:
        is_unused = listing.key == "use" and not listing.is_listed and listing.ref not in plan.changes
        if is_unused and listing.ref in default_choice(catalog):
            yield f"{listing.ref} is still enabled by {catalog.origins[listing.ref]}."


def _enabled(catalog: Catalog) -> set[str]:
    return {hook.ref for hook in catalog.enabled_hooks()} | default_choice(catalog)


def _remark(plan: InstallPlan, change: Change, enabled: set[str] | None) -> str:
    remarks = ["changed" if change.before else "new"]
    if enabled is not None:
        remarks.append("enabled" if change.ref in enabled else "not enabled")
    if plan.edited(change.ref):
        remarks.append("replaces your edits")
    if change.ref in plan.replacements:
        remarks.append(plan.replacements[change.ref])
    return ", ".join(remarks)


def _dropped_members(plan: InstallPlan, enabled: set[str]) -> Iterator[str]:
    """A notice for each Hook that stays installed but goes off, because its Preset no longer lists it."""
    enabled_before = _enabled(plan.file.preview([]))
    for change in (change for change in plan.due if change.after is not None):
        earlier = change.before or plan.replaced.get(change.ref, {})
        for member in earlier.get("preset", ()):
            if member in enabled_before and member not in enabled:
                keep = f"hookit enable {shlex.quote(member)}"
                yield f"{change.ref} no longer lists {member}, which stays installed but goes off. `{keep}` keeps it."


def _not_enabled(plan: InstallPlan, enabled: set[str]) -> Iterator[str]:
    new = {change.ref: change.after for change in plan.due if change.after and not change.before}
    hooks_off = {ref for ref, entry in new.items() if "preset" not in entry and ref not in enabled}
    members = {member for entry in new.values() for member in entry.get("preset", ())}
    for ref, entry in new.items():
        if hooks_off.intersection(entry.get("preset", ())) or (ref in hooks_off and ref not in members):
            yield ref


def _left_behind(ref: str, catalog: Catalog, path: Path) -> Iterator[str]:
    """What remains of an entry that was removed."""
    presets = [entry.ref for entry in catalog.entries.values() if isinstance(entry, Preset) and ref in entry.preset]
    if ref in catalog.entries and catalog.origins[ref] == str(path):
        yield f"The package's own {ref} takes its place, since the file uses it."
    elif ref in catalog.entries:
        yield f"The entry {ref} of {catalog.origins[ref]} takes its place."
    elif presets:
        yield f"{ref} is still listed by {' and '.join(presets)}."
