"""`hookit list`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

from hookit_actors._catalog.catalog import Catalog, default_choice, exclusions, written_entries
from hookit_actors._catalog.differences import describe_placement, describe_replacement
from hookit_actors._catalog.files import agent_directory
from hookit_actors._cli import options
from hookit_actors._cli.catalogs import open_in_force
from hookit_actors._cli.terminal import counted, say, say_entries, say_json
from hookit_actors._model.entries import Hook, Preset
from hookit_actors._model.jsonvalue import thaw

Row = dict[str, Any]  # an entry as `--json` prints it


def enabled_by(catalog: Catalog) -> dict[str, list[str]]:
    """For each entry, "default" if its own is set, and the enabled Presets that list it. None of that if excluded."""
    defaults = default_choice(catalog)
    excluded = exclusions(catalog)
    reasons = {ref: ["default"] if ref in defaults else [] for ref in catalog.entries}
    for ref, entry in catalog.entries.items():
        if isinstance(entry, Preset) and ref in defaults:
            for member in entry.preset:
                if member in reasons and member not in excluded:
                    reasons[member].append(ref)
    return reasons


def _rows(catalog: Catalog, replaced: Mapping[str, str], *, managed: bool) -> Iterator[Row]:
    reasons = enabled_by(catalog)
    excluded = exclusions(catalog)
    for ref, entry in catalog.entries.items():
        row: Row = {"ref": ref, "description": entry.description, "file": catalog.origins[ref]}
        if isinstance(entry, Hook):
            row |= {"event": entry.event, "onFail": entry.on_fail}
            row |= {key: thaw(value) for key, value in written_entries(catalog)[ref].items() if key != "default"}
            row |= describe_placement(entry)
        else:
            row["preset"] = list(entry.preset)
        row["enabled"] = bool(reasons[ref])
        row["enabledBy"] = reasons[ref]
        if ref in replaced:
            row["replaces"] = replaced[ref]
        if ref in excluded:
            row["excludedBy"] = excluded[ref]
        if managed:
            row["managed"] = True
        yield row


def _remark(row: Row) -> str:
    kind = row.get("event") or f"Preset of {len(row['preset'])}"
    if "excludedBy" in row:
        state = f"excluded by {row['excludedBy']}"
    elif not row["enabled"]:
        state = "not enabled"
    elif "managed" in row:
        state = "required"
    else:
        state = f"enabled by {' and '.join(row['enabledBy'])}"
    if "unapproved" in row:
        state += "; unapproved"
    if row.get("onFail", "enforce") != "enforce":
        state += f"; on failure: {row['onFail']}"
    if "except" in row:
        state += f"; except {', '.join(row['except'])}"
    if "replaces" in row:
        state += "; " + describe_replacement(row["replaces"], agent_directory() / "hookit.json")
    return f"{kind:<13} {state}"


def _say_rows(rows: Sequence[Row]) -> None:
    by_heading: dict[str, list[Row]] = {}
    for row in rows:
        heading = f"{row['file']} (managed)" if "managed" in row else row["file"]
        by_heading.setdefault(heading, []).append(row)
    for heading, group in by_heading.items():
        say(heading)
        say_entries([(row["enabled"], row["ref"], _remark(row), row["description"]) for row in group])
        say()


@click.command("list")
@options.config_option
@options.source_option
@options.cwd_option
@options.json_option
def list_(configs: Sequence[str], sources: options.Sources, cwd: str, as_json: bool) -> None:
    """Show the Hooks and Presets in force.

    For each: the file that it comes from, whether and why a new session enables it, and whether it is managed or
    excluded.

    \b
    Examples:
      hookit list
      hookit list --config hookit.json --json
    """
    in_force = open_in_force(configs, cwd, sources)
    rows = list(_rows(in_force.required, {}, managed=True)) if in_force.required else []
    rows += _rows(in_force.catalog, in_force.replaced, managed=False)
    if as_json:
        say_json({"entries": rows, "notices": in_force.notices})
        return
    _say_rows(rows)
    if roots := dict.fromkeys(root for row in rows for root in row.get("roots", ())):
        say(f"More folders that count as inside the project: {', '.join(roots)}")
    hooks = [row for row in rows if "event" in row]
    enabled = [row for row in hooks if row["enabled"]]
    advice = "" if rows or in_force.notices else " `hookit init` writes a few."
    say(f"{len(enabled)} of {counted(len(hooks), 'Hook')} enabled.{advice}")
