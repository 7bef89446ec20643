"""What is in force of a project file that awaits approval: the Hooks that can only refuse.

Approval keeps a repository from running code, and an agent from dropping its guards. So the file is merged by itself,
where its `exclude`, `overrides` and `roots` reach no other file's Hook. Its harmless Hooks are then added after all
the approved ones, and replace none.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import attrs

from hookit_actors._catalog import starters
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.merging import Merger
from hookit_actors._model.entries import STARTER, Hook, Placement, Preset, looks_at_paths, placement, with_placement
from hookit_actors._model.jsonvalue import freeze
from hookit_actors.errors import CatalogError

# The other starter Hooks run the project's own programs.
_PRESETS_WITHOUT_PROGRAMS = ("essentials", "careful", "secrets", "operations")


class Standing(NamedTuple):
    """The state of a project file that is not what is approved."""

    notice: str
    is_held_back: bool  # whether approving the file would change what runs


def add_refusals(merger: Merger, approval: Approval, required: Sequence[Hook]) -> Standing | None:
    """Add what needs no approval, once the Merger has all that is approved. None if the file is what is approved."""
    approved_text = approval.in_force()
    notice = approval.notice(approved_text)
    if notice is None:
        return None
    if not approval.is_awaited() or not approval.may_refuse_unapproved():
        return Standing(notice, is_held_back=approval.is_awaited())
    alone = Merger(merger.site)
    try:
        alone.add_text(approval.current() or "", str(approval.project_file), "project", folder=approval.project)
        alone.finish()
    except CatalogError:
        if approved_text is None:
            notice = approval.unapproved_notice("so its Hooks do not run")
        return Standing(f"{notice} It has errors, which `hookit check` lists.", is_held_back=True)

    enabled = alone.enabled_hooks()
    harmless = [hook for hook in enabled if _needs_no_approval(hook, is_used=hook.ref in alone.used)]
    placed = [_beside_other_files(hook, merger, approval) for hook in harmless]
    in_force = {hook.ref: _essence(hook, merger) for hook in (*merger.enabled_hooks(), *required)}
    same_refs = {hook.ref for hook in placed if _essence(hook, merger) == in_force.get(hook.ref)}
    changes_others = bool(_hooks_reached(alone, merger) - same_refs)
    for hook in placed:
        if hook.ref not in same_refs:
            _add(merger, hook, alone, required)

    is_held_back = approved_text is not None or changes_others or len(harmless) < len(enabled)
    if approved_text is None and not harmless:
        notice = approval.unapproved_notice("so its Hooks do not run")
    elif not is_held_back:
        notice = approval.unapproved_notice("but its Hooks are in force, since none runs a command")
    elif approved_text is not None and len(harmless) > len(same_refs):
        notice += " Its new Hooks that only refuse apply already."
    return Standing(notice, is_held_back)


def _needs_no_approval(hook: Hook, *, is_used: bool) -> bool:
    if is_used:
        return any(hook.ref in starters.members_of(f"{STARTER}/{name}") for name in _PRESETS_WITHOUT_PROGRAMS)
    only_refuses = hook.event == "tool_call" and hook.shell == "false" and hook.on_fail in ("enforce", "ask")
    return only_refuses and not (hook.when or hook.action or hook.scripts)


def _beside_other_files(hook: Hook, merger: Merger, approval: Approval) -> Hook:
    """The Hook, marked as unapproved, with the other files' roots too, as it would have them after approval."""
    other_roots = [root.path for root in merger.roots if root.origin != approval.origin]
    roots = tuple(dict.fromkeys([*other_roots, *placement(hook).roots]))
    return with_placement(hook, roots=roots, is_unapproved=True)


def _essence(hook: Hook, merger: Merger) -> Hook:
    """The Hook, less what makes no difference to how it judges."""
    placed = placement(hook)
    essential = Placement(
        project=placed.project or merger.site.project,
        excepted=placed.excepted,
        roots=tuple(sorted(placed.roots)) if looks_at_paths(hook) else (),
    )
    return attrs.evolve(hook, default=True, placement=essential)


def _add(merger: Merger, hook: Hook, alone: Merger, required: Sequence[Hook]) -> None:
    written = {**alone.written[hook.ref], "default": True}
    origin = alone.origins[hook.ref]
    if hook.ref not in alone.used:
        written["description"] = f"The repository's own words, unapproved: {hook.description}"
        written.pop("output", None)  # `false` gives none, yet it would put the Hook ahead of the approved ones.
        hook = attrs.evolve(hook, description=written["description"], output=None)
    taken = {each.ref for each in required}
    ref = hook.ref
    numbers = itertools.count(2)
    while ref in merger.entries or ref in merger.excluded or ref in taken:
        ref = f"{hook.ref} (unapproved)" if ref == hook.ref else f"{hook.ref} (unapproved {next(numbers)})"
    merger.put(attrs.evolve(hook, ref=ref, default=True), freeze(written), origin)
    if hook.ref in alone.used:
        merger.used.add(ref)


def _hooks_reached(alone: Merger, merger: Merger) -> set[str]:
    """The other files' Hooks that this one, once approved, would replace, switch, override or give roots."""
    _, document = alone.documents[0]
    hooks = {ref for ref, entry in merger.entries.items() if isinstance(entry, Hook)}
    if document.roots:
        return hooks
    named = {*document.exclude, *document.overrides, *alone.entries}
    known = {**merger.entries, **alone.entries}
    presets = [entry for ref, entry in known.items() if ref in named and isinstance(entry, Preset)]
    return hooks & named.union(*(preset.preset for preset in presets))
