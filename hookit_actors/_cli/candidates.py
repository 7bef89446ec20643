"""What a shell offers when the user presses Tab. Nothing here runs a command, fetches, prints or writes."""

import functools
import os
import shlex
from collections.abc import Callable, Iterable, Mapping

import click
from click.shell_completion import CompletionItem

from hookit_actors import HookitError
from hookit_actors._catalog import starters
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.entries import name_of, source_of
from hookit_actors._catalog.in_force import load_in_force
from hookit_actors._catalog.merging import Merger
from hookit_actors._model.entries import STARTER
from hookit_actors._model.text import printable

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]
Words = Mapping[str, str]  # each with its description, which may be empty


def _completer(find_words: Callable[[click.Context, str], Words]) -> Completer:
    """Offers those of the words that start with what was typed."""

    @functools.wraps(find_words)
    def complete(context: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
        try:
            words = find_words(context, typed)
        except (HookitError, OSError):
            return []  # The command itself will say what is wrong.
        return [
            CompletionItem(word, help=printable(description) or None)
            for word, description in words.items()
            if word.startswith(typed) and _is_plain(word)
        ]

    return complete


def _is_plain(word: str) -> bool:
    """bash puts a word on the command line unquoted, and a file that nobody has approved may have chosen it."""
    return shlex.quote(word) == word and "," not in word and not word.startswith("-")


def _cwd(context: click.Context) -> str:
    return context.params.get("cwd") or "."


def _descriptions(paths: Iterable[str]) -> dict[str, str]:
    """The sound entries of these files, even if others are broken or a file is missing."""
    merger = Merger()
    for path in paths:
        merger.add_found_file(os.path.expanduser(path))  # The shell has not expanded it yet.
    return {ref: entry.description for ref, entry in merger.entries.items()}


def _editable(context: click.Context) -> dict[str, str]:
    approval = Approval(_cwd(context), None)
    if context.params.get("config"):
        return _descriptions([context.params["config"]])
    if context.params.get("global_"):
        return _descriptions([str(approval.global_file)])
    return _descriptions([str(approval.global_file), str(approval.project_file)])


def _or_bare_names(refs: Words, typed: str) -> Words:
    """The commands that edit take a name alone too, so offer names once no reference fits."""
    if any(ref.startswith(typed) for ref in refs):
        return refs
    return {name_of(ref): description for ref, description in refs.items()}


@_completer
def editable_refs(context: click.Context, typed: str) -> Words:
    return _or_bare_names(_editable(context), typed)


@_completer
def installed_refs(context: click.Context, typed: str) -> Words:
    installed = {ref: description for ref, description in _editable(context).items() if source_of(ref) != "local"}
    return _or_bare_names(installed, typed)


@_completer
def refs_in_force(context: click.Context, _typed: str) -> Words:
    if context.params.get("configs"):
        return _descriptions(context.params["configs"])
    in_force = load_in_force(_cwd(context), remember=False)
    entries = {**in_force.catalog.entries, **(in_force.required.entries if in_force.required else {})}
    return {ref: entry.description for ref, entry in entries.items()}


@_completer
def sources(context: click.Context, _typed: str) -> Words:
    known = [STARTER, *map(source_of, _editable(context))]
    return {source: "" for source in known if source != "local"}


@_completer
def offered_names(context: click.Context, _typed: str) -> Words:
    """Only the starter Hooks are known without a fetch."""
    if context.params.get("source") != STARTER:
        return {}
    return {name_of(ref): entry["description"] for ref, entry in starters.written_entries().items()}


@_completer
def draft_names(context: click.Context, _typed: str) -> Words:
    from hookit_actors._catalog import drafts  # It brings all the code that edits, which most commands do not need.

    return dict.fromkeys(drafts.draft_names(_cwd(context)), "")


def files(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="file")]
