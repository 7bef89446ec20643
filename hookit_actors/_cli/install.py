"""`hookit install`, `update` and `remove`."""

import os
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

import click

from hookit_actors import CatalogError, Hook, Preset
from hookit_actors._catalog.editing import CatalogFile, Change, same
from hookit_actors._catalog.entries import REPOSITORY
from hookit_actors._catalog.installing import Plan
from hookit_actors._catalog.project import describe_entry
from hookit_actors._cli import edits, options
from hookit_actors._cli.listing import enabled_by
from hookit_actors._cli.terminal import complain, say, say_entries, say_json
from hookit_actors._model.text import printable, quoted

_ref_option = click.option("--ref", "git_ref", metavar="REF", help="A branch, tag or full commit id. It is remembered.")


def _difference(change: Change, remark: str) -> Iterator[str]:
    before, after = change.before or {}, change.after or {}
    if not (before and after):
        yield from describe_entry(change.ref, before or after, remark)
        return
    yield from describe_entry(change.ref, {}, remark)
    for key in {**after, **before}:
        if key in before and key in after and same(before[key], after[key]):
            yield from list(describe_entry("", {key: after[key]}))[1:]
            continue
        for sign, colour, side in (("-", "red", before), ("+", "green", after)):
            if key in side:
                _, line = describe_entry("", {key: side[key]})
                yield click.style(sign + line[1:], fg=colour)


def _remark(plan: Plan, change: Change, enabled: bool) -> str:
    remarks = ["changed" if change.before else "new", "enabled" if enabled else "not enabled"]
    remarks += ["replaces your edits"] * plan.edited(change.ref)
    remarks += ["replaces your global entry"] * (change.ref in plan.replaced)
    return ", ".join(remarks)


def _carry_out(plans: Sequence[Plan], yes: bool) -> None:
    shown: list[str] = []
    idle: list[str] = []
    for plan in plans:
        complain("notice", *plan.notes)
        catalog = plan.file.preview(list(plan.changes.values()))
        reasons = enabled_by(catalog)
        due = [change for change in plan.changes.values() if change.alters]
        for remote in dict.fromkeys(change.remote for change in due):
            shown += [printable(f"From {remote} into {plan.file.path}:"), ""]
            for change in (change for change in due if change.remote == remote):
                shown += [*_difference(change, _remark(plan, change, bool(reasons[change.ref]))), ""]
        new = [catalog.entries[change.ref] for change in due if not change.before]
        off = {entry.ref for entry in new if isinstance(entry, Hook) and not reasons[entry.ref]}
        members = {member for entry in new if isinstance(entry, Preset) for member in entry.preset}
        idle += [e.ref for e in new if (off & {*e.preset} if isinstance(e, Preset) else e.ref in off - members)]
    if shown:
        click.echo("\n".join(shown))
        edits.confirm("These Hooks run commands with your rights. Go ahead?", yes)
    edits.commit({plan.file: list(plan.changes.values()) for plan in plans if plan.changes})
    say("Done." if shown else "Nothing to change.")
    if idle:
        say(f"Not enabled yet. To do that: hookit enable {' '.join(map(shlex.quote, idle))}")


def _show_offer(plan: Plan, source: str, as_json: bool) -> None:
    offer = plan.offer(source)
    complain("warning", *offer.problems)
    rows: list[dict[str, Any]] = [
        {"ref": (ref := f"{source}/{name}"), "installed": ref in plan.installed}
        | {key: entry[key] for key in ("description", "event", "preset") if key in entry}
        for name, entry in offer.entries.items()
    ]
    if as_json:
        say_json({"entries": rows, "problems": offer.problems})
        return
    say(f"{source}, from {plan.remote(source)}:")
    lines = []
    for name, row in zip(offer.entries, rows, strict=True):
        members = ", ".join(member.removeprefix(f"{source}/") for member in row.get("preset", ()))
        remark = row.get("event", f"Preset: {members}") + " (installed)" * row["installed"]
        lines.append((row["installed"], name, remark, row["description"]))
    say_entries(lines)
    say()
    say(f"To install: hookit install {source} NAME...")


@click.command()
@click.argument("source", metavar="OWNER/REPO")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option(
    "--from",
    "urls",
    multiple=True,
    metavar="GIT_URL",
    help="Fetch from here, not GitHub. For a Preset's other repositories, repeat as OWNER/REPO=GIT_URL.",
)
@_ref_option
@options.yes_option
@click.option("--json", "as_json", is_flag=True, help="List what is on offer as JSON.")
@edits.editor
def install(
    source: str,
    names: Sequence[str],
    urls: Sequence[str],
    git_ref: str | None,
    yes: bool,
    as_json: bool,
    files: Sequence[CatalogFile],
) -> None:
    """Copy Hooks and Presets from a git repository.

    Without a NAME, lists what is on offer. A Preset brings its members. You see every command before anything is
    written, and nothing from the repository is run. hookit/starter comes with this package.

    \b
    Examples:
      hookit install hookit/starter
      hookit install hookit/starter careful --global
      hookit install acme/policies no-secrets --from git@git.example.com:acme/policies.git --ref v2
    """
    if source.count("/") == 2 and not names and not source.endswith("/"):  # a Hook Reference, as `list` shows it
        source, *names = source.rsplit("/", 1)
    if not REPOSITORY.fullmatch(source) or ":" in source:
        raise click.UsageError(f"{quoted(source)} is not of the form OWNER/REPO; a URL or a path goes after --from")
    if names and as_json:
        raise click.UsageError("--json is for the list of what is on offer; leave out the names")
    plan = Plan(files[0])
    for value in urls:
        other, _, url = value.partition("=")
        if not (url and REPOSITORY.fullmatch(other)) or os.path.exists(value):
            other, url = source, value
        path = os.path.expanduser(url)
        plan.redirect(other, url=os.path.abspath(path) if os.path.exists(path) else url)
    plan.redirect(source, ref=git_ref)
    if names:
        plan.install(source, [name.removeprefix(f"{source}/") for name in names])
        _carry_out([plan], yes)
    else:
        _show_offer(plan, source, as_json)


@click.command()
@click.argument("refs", nargs=-1, metavar="[OWNER/REPO | REF]...")
@_ref_option
@options.yes_option
@edits.editor
def update(refs: Sequence[str], git_ref: str | None, yes: bool, files: Sequence[CatalogFile]) -> None:
    """Bring installed entries up to date.

    Shows what changed or vanished upstream, then asks. Your "default" stays, and so does an entry that you edited.

    \b
    Examples:
      hookit update
      hookit update --global
      hookit update acme/policies --ref v3
    """
    places = edits.locate(refs, files) if refs else {files[0]: list(files[0].entries())}
    places = {file: [ref for ref in found if ref.count("/") == 2] for file, found in places.items()}
    sources = {ref.rpartition("/")[0] for found in places.values() for ref in found}
    if not sources:
        raise CatalogError(f"{printable(next(iter(places)).path)}: has no such entry from a repository to update")
    if git_ref is not None and len(sources) > 1:
        raise click.UsageError("--ref is for one repository; say which")
    plans = [Plan(file) for file in places]
    for plan in plans:
        for source in sources:
            plan.redirect(source, ref=git_ref)
        plan.update(places[plan.file])
    _carry_out(plans, yes)


@click.command()
@click.argument("refs", nargs=-1, required=True, metavar="(OWNER/REPO | REF)...")
@options.yes_option
@edits.editor
def remove(refs: Sequence[str], yes: bool, files: Sequence[CatalogFile]) -> None:
    """Delete entries, or all those of a repository.

    Asks first if one is your own work: a local entry, or an installed one that you edited. A Preset's members stay.

    \b
    Examples:
      hookit remove acme/policies/no-secrets
      hookit remove acme/policies
    """
    planned: dict[CatalogFile, list[Change]] = {}
    own: list[str] = []
    for file, found in edits.locate(refs, files).items():
        plan = Plan(file)
        planned[file] = [Change(ref, plan.installed[ref], None) for ref in found]
        file.preview(planned[file])
        for change in planned[file]:
            if change.ref.count("/") == 1 or plan.edited(change.ref):
                own += [*_difference(change, "your own work"), ""]
    if own:
        click.echo("\n".join(own))
        edits.confirm("It cannot be installed again. Remove it?", yes)
    for file, catalog in edits.commit(planned).items():
        for ref in (change.ref for change in planned[file]):
            say(f"Removed {ref} from {file.path}")
            if ref in catalog.entries:
                complain("notice", f"The entry {ref} of {catalog.origins[ref]} takes its place.")
            elif presets := [e.ref for e in catalog.entries.values() if isinstance(e, Preset) and ref in e.preset]:
                complain("notice", f"{ref} is still listed by {' and '.join(presets)}.")
