"""`hookit install`, `update` and `remove`."""

import os
import shlex
from collections.abc import Sequence
from typing import Any

import click

from hookit_actors._catalog import proposals
from hookit_actors._catalog.editing import CatalogFile
from hookit_actors._catalog.entries import name_of, source_of
from hookit_actors._catalog.installing import InstallPlan, is_repository
from hookit_actors._catalog.remotes import without_credentials
from hookit_actors._cli import candidates, edits, options
from hookit_actors._cli.terminal import EntryRow, complain, counted, say, say_entries, say_json
from hookit_actors._model.text import printable, quoted
from hookit_actors.errors import CatalogError

_ref_option = click.option("--ref", "git_ref", metavar="REF", help="A branch, tag or commit id. It is remembered.")


def _carry_out(plans: Sequence[InstallPlan], yes: bool) -> None:
    proposal = proposals.propose(plans)
    edits.ask(proposal, yes)
    complain("notice", *proposals.apply(proposal))
    edits.report(proposal)


def _offered(plan: InstallPlan, ref: str, entry: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {key: entry[key] for key in ("description", "event", "preset") if key in entry}
    if "then" in entry:
        fields.setdefault("event", "tool_call")
    return {"ref": ref, "installed": ref in plan.content.refs, **fields}


def _offered_row(offered: dict[str, Any]) -> EntryRow:
    prefix = source_of(offered["ref"]) + "/"
    members = ", ".join(member.removeprefix(prefix) for member in offered.get("preset", ()))
    remark = offered.get("event", f"Preset: {members}")
    if offered["installed"]:
        remark += " (installed)"
    return EntryRow(offered["installed"], name_of(offered["ref"]), remark, offered["description"])


def _show_offer(plan: InstallPlan, source: str, fetch_options: Sequence[str], as_json: bool) -> None:
    offer = plan.offer(source)
    complain("warning", *offer.problems)
    entries = [_offered(plan, f"{source}/{name}", entry) for name, entry in offer.entries.items()]
    if as_json:
        say_json({"entries": entries, "problems": offer.problems})
        return
    say(f"{source}, from {plan.remote(source)}:")
    say_entries([_offered_row(entry) for entry in entries])
    say()
    say(f"To install: {shlex.join(['hookit', 'install', source, 'NAME...', *fetch_options])}")


@click.command()
@click.argument("source", metavar="OWNER/REPO", shell_complete=candidates.sources)
@click.argument("names", nargs=-1, metavar="[NAME]...", shell_complete=candidates.offered_names)
@click.option(
    "--from",
    "urls",
    multiple=True,
    metavar="GIT_URL",
    callback=options.not_empty,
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
    """Add starter Hooks, or copy Hooks from a git repository.

    Without a NAME, lists what is on offer. A Preset brings its members. You see every command and script before
    anything is written, and nothing from the repository is run. hookit/starter comes with this package, so its Hooks
    are only named, in "use".

    \b
    Examples:
      hookit install hookit/starter
      hookit install hookit/starter careful --global
      hookit install acme/policies no-secrets --from git@git.example.com:acme/policies.git --ref v2
    """
    if source.count("/") == 2 and not names and not source.endswith("/"):  # a Hook Reference, as `list` shows it
        source, *names = source.rsplit("/", 1)
    if not is_repository(source):
        raise click.UsageError(f"{quoted(source)} is not of the form OWNER/REPO; a URL or a path goes after --from")
    if names and as_json:
        raise click.UsageError("--json is for the list of what is on offer; leave out the names")
    plan = InstallPlan(files[0])
    for value in urls:
        other_source, _, url = value.partition("=")
        if url and is_repository(other_source) and not os.path.exists(value):
            plan.redirect(other_source, url=url)
        else:
            plan.redirect(source, url=value)
    plan.redirect(source, ref=git_ref)
    if names:
        plan.install(source, [name.removeprefix(f"{source}/") for name in names])
        _carry_out([plan], yes)
    else:
        from_options = [word for url in urls for word in ("--from", without_credentials(url))]
        _show_offer(plan, source, [*from_options, *(["--ref", git_ref] if git_ref else [])], as_json)


def _global_hint(files: Sequence[CatalogFile]) -> str | None:
    """What to say if the project's file is updated, and the global one has entries from repositories too."""
    if len(files) == 1:
        return None
    count = sum(source_of(ref) != "local" for ref in files[-1].content().entries)
    if not count:
        return None
    return f"The global file has {counted(count, 'entry', 'entries')} from repositories: run `hookit update --global`."


def _plan_update(words: Sequence[str], git_ref: str | None, files: Sequence[CatalogFile]) -> list[InstallPlan]:
    places = edits.locate(words, edits.holders_in(files), files) if words else {files[0]: files[0].content().refs}
    sources = {source_of(ref) for refs in places.values() for ref in refs} - {"local"}
    hint = None if words else _global_hint(files)
    if not sources:
        problem = f"{printable(next(iter(places)).path)}: has no such entry from a repository to update"
        raise CatalogError(f"{problem}. {hint}" if hint else problem)
    if git_ref is not None and len(sources) > 1:
        raise click.UsageError("--ref is for one repository; say which")
    if hint:
        complain("notice", hint)
    plans = []
    for file, refs in places.items():
        plan = InstallPlan(file)
        for source in sources:
            plan.redirect(source, ref=git_ref)
        plan.update(ref for ref in refs if source_of(ref) != "local")
        plans.append(plan)
    return plans


def _report_outdated(plans: Sequence[InstallPlan]) -> None:
    for plan in plans:
        edits.show_review(proposals.describe_plan(plan))
        complain("notice", *plan.notes)
    count = sum(len(plan.due) for plan in plans)
    if count:
        say(f"Out of date: `hookit update` would change {counted(count, 'entry', 'entries')}.")
        raise SystemExit(1)
    say("Nothing to change.")


@click.command()
@click.argument("refs", nargs=-1, metavar="[OWNER/REPO | REF]...", shell_complete=candidates.installed_refs)
@_ref_option
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if something is out of date.")
@options.yes_option
@edits.editor
def update(refs: Sequence[str], git_ref: str | None, check: bool, yes: bool, files: Sequence[CatalogFile]) -> None:
    """Bring installed entries up to date.

    Shows what changed or vanished upstream, then asks. Your "default" stays, and so does an entry that you edited. A
    Preset brings the members that it has gained. Unedited copies of starter Hooks give way to "use".

    \b
    Examples:
      hookit update
      hookit update --global --check
      hookit update acme/policies --ref v3
    """
    plans = _plan_update(refs, git_ref, files)
    if check:
        _report_outdated(plans)
    else:
        _carry_out(plans, yes)


@click.command()
@click.argument(
    "refs", nargs=-1, required=True, metavar="(OWNER/REPO | REF)...", shell_complete=candidates.editable_refs
)
@options.yes_option
@edits.editor
def remove(refs: Sequence[str], yes: bool, files: Sequence[CatalogFile]) -> None:
    """Delete entries, or all those of a repository.

    Asks first if one is your own work: a local entry, or an installed one that you edited. A copied Preset's members
    stay. A starter Hook or Preset is taken out of "use", or excluded if a Preset in "use" has it.

    \b
    Examples:
      hookit remove acme/policies/no-secrets
      hookit remove acme/policies
    """
    plans = []
    places = edits.locate(refs, edits.holders_in(files), files)
    for file, found in places.items():
        plan = InstallPlan(file)
        plan.remove(found)
        plans.append(plan)
    proposal = proposals.propose_removal(plans)
    edits.ask(proposal, yes)
    notices = proposals.apply(proposal)
    for plan in plans:
        edited = {edit.ref for edit in plan.edits}  # A used Preset's members go with it, and need no line.
        for ref in places[plan.file]:
            if ref in edited or not edited:
                say(f"Removed {ref} from {plan.file.path}")
    complain("notice", *notices)
