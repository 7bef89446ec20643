"""`hookit list`."""

from collections.abc import Sequence
from typing import Any

import click

from hookit_actors import Catalog, Hook, Preset
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.catalog import discovered
from hookit_actors._cli import options
from hookit_actors._cli.terminal import counted, say, say_entries, say_json


def enabled_by(catalog: Catalog) -> dict[str, list[str]]:
    """For each entry, "default" if its own is set, and the enabled Presets that list it."""
    reasons = {ref: ["default"] * entry.default for ref, entry in catalog.entries.items()}
    for ref, entry in catalog.entries.items():
        for member in entry.preset if isinstance(entry, Preset) and entry.default else ():
            reasons.get(member, []).append(ref)
    return reasons


def _rows(catalog: Catalog, beneath: Catalog | None) -> list[dict[str, Any]]:
    reasons = enabled_by(catalog)
    rows = []
    for ref, entry in catalog.entries.items():
        row: dict[str, Any] = {"ref": ref, "description": entry.description, "file": catalog.origins[ref]}
        row |= {"event": entry.event} if isinstance(entry, Hook) else {"preset": list(entry.preset)}
        row |= {"enabled": bool(reasons[ref]), "enabledBy": reasons[ref]}
        if beneath and beneath.origins.get(ref, row["file"]) != row["file"]:
            row["replaces"] = beneath.origins[ref]
        rows.append(row)
    return rows


def _remark(row: dict[str, Any]) -> str:
    kind = row.get("event") or f"Preset of {len(row['preset'])}"
    why = f"enabled by {' and '.join(row['enabledBy'])}" if row["enabled"] else "not enabled"
    return f"{kind:<13} {why}" + ("; replaces your global entry" if "replaces" in row else "")


@click.command("list")
@options.config_option
@options.source_option
@options.cwd_option
@options.json_option
def list_(configs: Sequence[str], sources: options.Sources, cwd: str, as_json: bool) -> None:
    """Show the Hooks and Presets in force.

    For each: the file that it comes from, and whether and why a new session enables it.

    \b
    Examples:
      hookit list
      hookit list --config hookit.json --json
    """
    catalog = options.open_catalog(configs, cwd, sources)
    rows = _rows(catalog, None if configs or sources else discovered(Approval(cwd, None), None))
    if as_json:
        say_json({"entries": rows, "notices": catalog.notices})
        return
    for file in dict.fromkeys(catalog.origins.values()):
        say(file)
        say_entries([(r["enabled"], r["ref"], _remark(r), r["description"]) for r in rows if r["file"] == file])
        say()
    hooks = counted(sum("event" in row for row in rows), "Hook")
    advice = "" if rows or catalog.notices else " `hookit init` writes a few."
    say(f"{len(catalog.enabled_hooks())} of {hooks} enabled.{advice}")
