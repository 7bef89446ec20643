"""What `/hooks` and the status line show."""

import json
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from typing import Any

from hookit_actors import Catalog, Hook, Preset
from hookit_actors._catalog.catalog import default_choice, exclusions
from hookit_actors._catalog.changes import default_of
from hookit_actors._catalog.differences import describe_placement
from hookit_actors._catalog.entries import source_of
from hookit_actors._catalog.files import agent_directory
from hookit_actors._catalog.in_force import InForce
from hookit_actors.hosts.pi._events import pi_names
from hookit_actors.hosts.pi._session import PiSession

_SHOWN_ELSEWHERE = ("description", "default", "scripts")


def state(pi: PiSession) -> dict[str, Any]:
    """All that the extension knows of the session's Hooks."""
    in_force = pi.in_force
    shown = {
        "loaded": in_force is not None,
        "problems": pi.guarded.problems,
        "notices": pi.notices,
        "ownChoice": pi.guarded.choice is not None,
        "hookedEvents": [],
        "entries": [],
    }
    if in_force is None:
        return shown
    return shown | {
        "awaitsApproval": pi.trusted and bool(in_force.awaiting_approval),
        "hookedEvents": pi_names({hook.event for hook in pi.session.hooks}),
        "entries": [*_managed_entries(in_force.required), *_own_entries(pi, in_force)],
    }


def summary(ref: str, written: Mapping[str, Any], available: Container[str]) -> dict[str, Any]:
    """An entry as a list shows it. A Preset's members that are not `available` are marked."""
    fields: dict[str, Any] = {key: as_text(value) for key, value in written.items() if key not in _SHOWN_ELSEWHERE}
    members = written.get("preset", [])
    missing = [member for member in members if member not in available]
    if "preset" in written:
        fields["preset"] = ", ".join(member if member in available else f"{member} (missing)" for member in members)
    for path, lines in written.get("scripts", {}).items():
        fields[f"script {path}"] = list(lines)
    return {
        "ref": ref,
        "kind": "preset" if "preset" in written else written.get("event", "tool_call"),
        "description": written["description"],
        "command": _command(fields),
        "fields": fields,
        "default": default_of(written),
        "fromRepository": source_of(ref) != "local",
        "members": members,
        "missing": missing,
    }


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _command(fields: Mapping[str, str]) -> str:
    for key in ("then", "actor", "redact"):
        if key in fields:
            return f"{key} {fields[key]}"
    return fields.get("preset", fields.get("shell", "true"))


def _summaries(catalog: Catalog, available: Container[str]) -> Iterator[dict[str, Any]]:
    document = catalog.to_dict()
    for ref in catalog.entries:
        source, _, name = ref.rpartition("/")
        entry = summary(ref, document[source][name], available)
        entry["file"] = catalog.origins[ref]
        entry["fields"] = {"source": f"{source}, in {entry['file']}", **entry["fields"]}
        yield entry


def _managed_entries(required: Catalog | None) -> Iterator[dict[str, Any]]:
    """Those that are in force. No session can enable the others."""
    if required is None:
        return
    in_force = default_choice(required) | {hook.ref for hook in required.enabled_hooks()}
    for entry in _summaries(required, required.entries):
        if entry["ref"] in in_force:
            yield entry | {"place": "managed", "direct": True, "enabled": True, "status": "required"}


def _own_entries(pi: PiSession, in_force: InForce) -> Iterator[dict[str, Any]]:
    catalog = in_force.catalog
    direct = pi.direct
    running = {hook.ref for hook in pi.session.hooks}
    defaults = default_choice(catalog)
    running_by_default = {hook.ref for hook in catalog.enabled_hooks()}
    excluded = exclusions(catalog)
    global_file = str(agent_directory() / "hookit.json")
    presets_of = defaultdict(list)
    for ref, preset in catalog.entries.items():
        if isinstance(preset, Preset) and ref in direct:
            for member in preset.preset:
                presets_of[member].append(ref)

    for entry in _summaries(catalog, running | catalog.entries.keys()):
        ref = entry["ref"]
        enabled = ref in direct or ref in running
        reasons = ["directly"] if ref in direct else []
        if ref in excluded:
            entry["fields"]["excluded"] = f"by {excluded[ref]}"
        else:
            reasons += [f"by {preset}" for preset in presets_of[ref]]
        if isinstance(hook := catalog.entries[ref], Hook):
            entry["fields"] |= {key: as_text(value) for key, value in describe_placement(hook).items()}
        if ref in in_force.replaced:
            entry["fields"]["replaces"] = f"the entry in {in_force.replaced[ref]}"
        off = "excluded" if ref in excluded else "off"
        yield entry | {
            "place": "global" if entry["file"] == global_file else "project",
            # The panel switches a starter Hook by `use` and `exclude`, so its Preset counts as its default.
            "default": ref in defaults or (ref in in_force.used and ref in running_by_default),
            "inPackage": ref in in_force.used,
            "direct": ref in direct,
            "enabled": enabled,
            "status": f"on {' and '.join(reasons)}" if enabled else off,
        }
