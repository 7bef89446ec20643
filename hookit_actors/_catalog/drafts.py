"""Drafts: Catalog files that an agent may write, since nothing reads them until the user takes one in."""

import os
from collections.abc import Iterator
from pathlib import Path

import attrs

from hookit_actors._catalog.changes import Change, Written
from hookit_actors._catalog.entries import source_of
from hookit_actors._catalog.files import is_missing, read_regular_file
from hookit_actors._catalog.installing import InstallPlan
from hookit_actors._catalog.json_text import comments
from hookit_actors._catalog.merging import Merger
from hookit_actors._model.jsonvalue import thaw
from hookit_actors._model.text import printable, quoted, suggestion
from hookit_actors.errors import CatalogError

DRAFTS_DIRECTORY = ".pi/hookit-drafts"


@attrs.frozen(kw_only=True)
class Draft:
    """A draft and its cases, read once, so that what the user is shown is what is taken in."""

    path: Path
    text: str
    entries: dict[str, Written]

    cases: str | None
    """The text of the `.jsonl` file beside it, if there is one."""

    @property
    def cases_path(self) -> Path:
        return self.path.with_suffix(".jsonl")


def draft_names(cwd: str) -> list[str]:
    return sorted(path.stem for path in Path(cwd, DRAFTS_DIRECTORY).glob("*.json"))


def find_draft(word: str | None, cwd: str) -> Path:
    """The draft with this name or at this path. With no word, the project's only draft."""
    folder = Path(cwd, DRAFTS_DIRECTORY)
    names = draft_names(cwd)
    if word is None:
        if not names:
            raise CatalogError(f"{printable(folder)}: has no draft. A draft is a Catalog file, NAME.json.")
        if len(names) > 1:
            raise CatalogError(f"{printable(folder)}: has several drafts; name one: {printable(', '.join(names))}")
        word = names[0]
    if word in names:
        return folder / f"{word}.json"
    if is_missing(word):
        raise CatalogError(f"{quoted(word)} is no file, and no draft in {printable(folder)}{suggestion(word, names)}")
    return Path(word)


def read_draft(path: Path) -> Draft:
    """Raises CatalogError if the draft is broken, or says anything that would not be taken in."""
    text = read_regular_file(path)
    merger = Merger()
    merger.add_text(text, str(path))
    merger.finish()
    _, document = merger.documents[0]
    for key in ("use", "exclude", "overrides", "roots"):
        if getattr(document, key):
            raise CatalogError(f'{printable(path)}: a draft holds only entries; write "{key}" in hookit.json yourself')
    if not merger.entries:
        raise CatalogError(f"{printable(path)}: has no entries")
    cases_path = path.with_suffix(".jsonl")
    return Draft(
        path=path,
        text=text,
        entries={ref: thaw(written) for ref, written in merger.written.items()},
        cases=None if is_missing(cases_path) else read_regular_file(cases_path),
    )


def plan_adoption(plan: InstallPlan, draft: Draft) -> None:
    """Add the draft's entries to the plan. One that does not say `default` keeps the one that the file has."""
    if plan.file.is_at(draft.path):
        raise CatalogError(f"{printable(draft.path)}: is the file to edit, not a draft")
    for ref, entry in draft.entries.items():
        if source_of(ref) != "local" and ref not in plan.installed:
            raise CatalogError(
                f"{printable(draft.path)}: {printable(ref)} is not in {printable(plan.file.path)}. "
                'A new entry goes under "local".'
            )
        current = plan.installed.get(ref) or plan.replaced.get(ref, {})
        after = dict(entry)
        if "default" in current:
            after.setdefault("default", current["default"])
        plan.changes[ref] = Change(ref, before=plan.installed.get(ref), after=after)


def discard_draft(draft: Draft) -> Iterator[str]:
    """Delete a draft that was taken in, if it is in a folder of drafts and nothing is lost. Yields notices."""
    if not draft.path.absolute().parent.match(DRAFTS_DIRECTORY):
        return
    name = printable(draft.path)
    if comments(draft.text):
        yield f"{name} stays, since its comments were not taken in."
    elif not _is_as_read(draft):
        yield f"{name} has changed since it was shown, so it stays. What you saw was taken in."
    else:
        os.unlink(draft.path)
        draft.cases_path.unlink(missing_ok=True)


def _is_as_read(draft: Draft) -> bool:
    try:
        return read_draft(draft.path) == draft
    except CatalogError:
        return False
