"""`hookit adopt`."""

import difflib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs
import click

from hookit_actors import Catalog, CatalogError
from hookit_actors._catalog import drafts, proposals
from hookit_actors._catalog.editing import CatalogFile
from hookit_actors._catalog.files import CASES_FOLDER, is_missing, read_regular_file, write_text
from hookit_actors._catalog.installing import InstallPlan
from hookit_actors._cli import candidates, edits, options
from hookit_actors._cli.cases import read_cases
from hookit_actors._cli.terminal import complain, say
from hookit_actors._model.text import printable


@attrs.frozen(kw_only=True)
class _CasesChange:
    """A file of cases as it is, and as the draft has it."""

    path: Path
    before: str
    after: str

    def describe(self) -> Iterator[str]:
        yield printable(f"Cases, into {self.path}:")
        yield ""
        difference = difflib.unified_diff(_lines(self.before), _lines(self.after), n=0, lineterm="")
        for line in list(difference)[2:]:  # less the two lines of file names
            if not line.startswith("@@"):
                yield f"{line[0]} {printable(line[1:])}"
        yield ""

    def apply(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_text(self.path, self.after)


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\r\n]+", text)


def _plan_cases(draft: drafts.Draft, plan: InstallPlan, managed: Catalog) -> _CasesChange | None:
    """The cases go beside the Catalog file, under the draft's name. Raises EventError if one is not sound."""
    if draft.cases is None:
        return None
    read_cases([str(draft.cases_path)], {*plan.content.refs, *plan.replaced, *draft.entries, *managed.entries})
    path = plan.file.path.with_name(CASES_FOLDER) / draft.cases_path.name
    if path.is_symlink():  # Whoever wrote the draft may have made the link too.
        raise CatalogError(f"{printable(path)}: is a link, so the cases would be written somewhere else")
    before = "" if is_missing(path) else read_regular_file(path)
    if _lines(before) == _lines(draft.cases):
        return None
    return _CasesChange(path=path, before=before, after=draft.cases)


def _overruled(draft: drafts.Draft, managed: Catalog) -> Iterator[str]:
    for hook in managed.enabled_hooks():
        if hook.ref in draft.entries:
            yield f"{hook.ref} will be ignored, since {managed.origins[hook.ref]} manages it."


@click.command()
@click.argument("name", required=False, metavar="[DRAFT]", shell_complete=candidates.draft_names)
@options.yes_option
@edits.editor
def adopt(name: str | None, yes: bool, files: Sequence[CatalogFile]) -> None:
    """Review a draft of Hooks, and take it in.

    An agent may not change the Hooks in force, so it writes .pi/hookit-drafts/NAME.json, and cases in NAME.jsonl. This
    shows both and asks, then moves the entries into the project file and the cases into .pi/hookit-tests. Nothing in
    the draft is run. DRAFT is such a NAME, or the path of any Catalog file. Leave it out if there is only one.

    \b
    Examples:
      hookit adopt
      hookit adopt use-pnpm --global
    """
    draft = drafts.read_draft(drafts.find_draft(name, click.get_current_context().params["cwd"]))
    managed = Catalog.managed()
    plan = InstallPlan(files[0])
    drafts.plan_adoption(plan, draft)
    cases = _plan_cases(draft, plan, managed)
    proposal = proposals.propose([plan])
    if cases:
        proposal = attrs.evolve(
            proposal, review=(*proposal.review, *cases.describe()), question=proposal.question or "Go ahead?"
        )
    proposal = attrs.evolve(proposal, notices=(*proposal.notices, *_overruled(draft, managed)))

    say(f"The draft {draft.path}")
    edits.ask(proposal, yes)
    complain("notice", *proposals.apply(proposal))
    if cases:
        cases.apply()
    complain("notice", *drafts.discard_draft(draft))
    edits.report(proposal)
