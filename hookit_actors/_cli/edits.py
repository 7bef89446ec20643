"""What the commands that edit a Catalog file share."""

import functools
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import click

from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.catalog import Catalog
from hookit_actors._catalog.changes import Edit
from hookit_actors._catalog.differences import ADDED, REMOVED
from hookit_actors._catalog.editing import CatalogFile
from hookit_actors._catalog.layers import in_force_from_elsewhere
from hookit_actors._catalog.proposals import Proposal
from hookit_actors._cli import candidates, options
from hookit_actors._cli.terminal import complain, require_consent, say
from hookit_actors._model.text import printable, quoted, suggestion
from hookit_actors.errors import CatalogError

Places = dict[CatalogFile, list[str]]  # the references to edit in each file
_COLOURS = {f"{ADDED} ": "green", f"{REMOVED} ": "red"}


class UnknownEntry(CatalogError):
    """None of the files that can be edited has what this word names."""

    def __init__(self, word: str, problem: str) -> None:
        super().__init__(problem)
        self.word = word


def editor(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command `files`: the one that the user named, or else the project's and the global one."""

    @click.option("--global", "global_", is_flag=True, help="Edit the global file.")
    @click.option(
        "--config", metavar="FILE", callback=options.not_empty, shell_complete=candidates.files, help="Edit this file."
    )
    @options.cwd_option
    @functools.wraps(command)
    def with_files(global_: bool, config: str | None, cwd: str, **rest: Any) -> None:
        if global_ and config:
            raise click.UsageError("--global and --config each name the file to edit; give one of them")
        command(files=_files_to_edit(global_, config, cwd), **rest)

    return with_files


def _files_to_edit(global_: bool, config: str | None, cwd: str) -> list[CatalogFile]:
    approval = Approval(cwd, None)
    global_file = CatalogFile(approval.global_file)
    if global_:
        return [global_file]
    if config:
        for each in (approval, *approval.above()):
            file = CatalogFile(each.project_file, each)
            if file.is_at(config):
                return [file]  # Its approval must keep up with the edit.
        return [CatalogFile(config)]
    complain("notice", *in_force_from_elsewhere(approval))
    return [CatalogFile(approval.project_file, approval), global_file]


def named(word: str, refs: Collection[str]) -> list[str]:
    """The references that a word stands for: itself, the one with that bare name, or all of that Source."""
    if word in refs:
        return [word]
    found = [ref for ref in refs if word in ref.rsplit("/", 1)]
    if len({ref.rpartition("/")[0] for ref in found}) > 1:
        raise CatalogError(f"{quoted(word)} could be {printable(' or '.join(found))}; give the whole reference")
    return found


def locate(words: Sequence[str], holders: Mapping[str, CatalogFile], files: Sequence[CatalogFile]) -> Places:
    """The entries meant by references, by bare names, by a Source, or by a Source and names as `install` takes them.

    `holders` has the file to edit for each reference that may be meant.
    """
    if len(words) > 1 and words[0] in {ref.rpartition("/")[0] for ref in holders}:
        scoped = [word if "/" in word else f"{words[0]}/{word}" for word in words[1:]]
        if scoped != list(words[1:]):
            words = scoped
    places: Places = {}
    for word in words:
        if not (refs := named(word, holders)):
            known = holders if "/" in word else [ref.rpartition("/")[2] for ref in holders]
            paths = " or ".join(str(file.path) for file in files)
            raise UnknownEntry(word, f"{quoted(word)} is not in {printable(paths)}{suggestion(word, known)}")
        for ref in refs:
            places.setdefault(holders[ref], []).append(ref)
    return {file: list(dict.fromkeys(refs)) for file, refs in places.items()}


def holders_in(files: Sequence[CatalogFile]) -> dict[str, CatalogFile]:
    """For each reference that these files bring, the first that does."""
    return {ref: file for file in reversed(files) for ref in file.content().refs}


def show_review(lines: Iterable[str]) -> None:
    for line in lines:
        click.secho(line, fg=_COLOURS.get(line[:2]))


def ask(proposal: Proposal, yes: bool) -> None:
    """Show the Proposal, and end the command unless the user agrees to it."""
    show_review(proposal.review)
    complain("notice", *proposal.notices)  # after the review, which may be long enough to scroll them away
    if proposal.question:
        require_consent(proposal.question, yes=yes)


def report(proposal: Proposal) -> None:
    """Say what came of a Proposal that was applied."""
    say("Done." if proposal.review else "Nothing to change.")
    if proposal.not_enabled:
        say(f"Not enabled yet. To do that: hookit enable {shlex.join(proposal.not_enabled)}")


def commit(edits: dict[CatalogFile, list[Edit]]) -> dict[CatalogFile, Catalog]:
    """Apply the changes, unless some file would refuse its own. Returns each file's Catalog as it now is."""
    catalogs = {file: file.preview(changes) for file, changes in edits.items()}
    for file, changes in edits.items():
        if notice := file.apply(changes):
            complain("notice", notice)
    return catalogs
