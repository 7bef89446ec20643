"""The edits that the `/hooks` panel makes, by the same functions as the `hookit` command."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hookit_actors import CatalogError
from hookit_actors._catalog import proposals
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.changes import Change, Edit
from hookit_actors._catalog.editing import CatalogFile
from hookit_actors._catalog.entries import source_of
from hookit_actors._catalog.files import is_missing, read_text
from hookit_actors._catalog.in_force import load_in_force
from hookit_actors._catalog.installing import InstallPlan, is_repository
from hookit_actors._catalog.parsing import parse
from hookit_actors._catalog.proposals import Proposal
from hookit_actors._catalog.remotes import Remote
from hookit_actors._catalog.switching import switch
from hookit_actors._model.entries import STARTER
from hookit_actors._model.text import printable, quoted
from hookit_actors.hosts.pi._listing import summary
from hookit_actors.hosts.pi._session import in_pis_terms


class Edits:
    """Its public methods are requests of the extension. A `file` is the path of the global file or a project file.

    What is applied is what was last proposed, and an install takes what `browse` fetched: nothing is fetched again
    after the user has read it.
    """

    def __init__(self) -> None:
        self._browsed: InstallPlan | None = None
        self._proposal: Proposal | None = None

    def files(self, *, cwd: str, trusted: bool) -> list[dict[str, str]]:
        """The files that can take new entries, the nearest project's first."""
        here = Approval(cwd, None)
        places = []
        if trusted:
            in_force = load_in_force(cwd, remember=False)
            for folder in reversed(in_force.project_folders or [in_force.project]):
                approval = Approval(folder, None)
                # A linked worktree with no approval of its own obeys the main work tree's file.
                places.append({"place": "project", "file": approval.origin})
        return [*places, {"place": "global", "file": str(here.global_file)}]

    def sources(self, *, files: Sequence[str]) -> list[dict[str, Any]]:
        """The repositories that these files name, each with where it was last fetched from."""
        remotes: dict[str, Remote] = {}
        for file in files:
            with contextlib.suppress(CatalogError):  # If that is the file to install into, `browse` says so.
                plan = InstallPlan(_open(file))
                for source in [*map(source_of, plan.from_repositories), *_listed_repositories(plan.file)]:
                    remotes.setdefault(source, plan.remote(source))
        remotes.setdefault(STARTER, Remote(STARTER))
        return [{"source": source, "url": remote.url, "ref": remote.ref} for source, remote in remotes.items()]

    def browse(self, *, file: str, source: str, url: str | None = None, ref: str | None = None) -> dict[str, Any]:
        """Fetch a repository's entries."""
        if not is_repository(source):
            raise CatalogError(f"{quoted(source)} is not of the form OWNER/REPO")
        plan = InstallPlan(_open(file))
        plan.redirect(source, url=url, ref=ref)
        offer = plan.offer(source)
        self._browsed = plan
        offered = {f"{source}/{name}": written for name, written in offer.entries.items()}
        # A member from another repository is looked up when its Preset is installed.
        elsewhere = {member for written in offered.values() for member in written.get("preset", ())}
        available = offered.keys() | {member for member in elsewhere if source_of(member) != source}
        entries = [summary(each, written, available) for each, written in offered.items()]
        unlisted = [each for each in plan.installed if source_of(each) == source and each not in offered]
        return {
            "remote": str(plan.remote(source)),
            "entries": [entry | {"installed": entry["ref"] in plan.content.refs} for entry in entries],
            "problems": offer.problems,
            "vanished": [] if offer.problems else unlisted,
        }

    def propose_install(self, *, refs: Sequence[str]) -> dict[str, Any]:
        if self._browsed is None:
            raise CatalogError("no repository has been fetched")
        for ref in refs:
            source, _, name = ref.rpartition("/")
            self._browsed.install(source, [name])
        return self._keep(proposals.propose([self._browsed]))

    def propose_update(self, *, files: Sequence[str], ref: str | None = None) -> dict[str, Any]:
        """For one entry, or for all that came from repositories."""
        plans = [InstallPlan(_open(file)) for file in files]
        for plan in plans:
            if ref is not None:
                _check_present(plan.file, ref)
            plan.update(plan.from_repositories if ref is None else [ref])
        vanished = [each for plan in plans for each in plan.vanished]
        return self._keep(proposals.propose(plans)) | {"vanished": vanished}

    def propose_removal(self, *, file: str, ref: str) -> dict[str, Any]:
        plan = InstallPlan(_open(file))
        _check_present(plan.file, ref)
        plan.remove([ref])
        return self._keep(proposals.propose_removal([plan]))

    def apply(self) -> list[str]:
        """Returns notices, as the other edits do."""
        if self._proposal is None:
            raise CatalogError("nothing has been proposed")
        return [in_pis_terms(notice) for notice in proposals.apply(self._proposal)]

    def set_default(self, *, file: str, ref: str, on: bool) -> list[str]:
        catalog_file = _open(file)
        _check_present(catalog_file, ref)
        return _apply(catalog_file, switch(catalog_file, ref, on=on))

    def save_preset(self, *, file: str, ref: str, description: str, members: list[str], is_new: bool) -> list[str]:
        catalog_file = _open(file)
        if is_new and ref in catalog_file.preview([]).entries:
            raise CatalogError(f"{printable(ref)} exists already.")
        before = None
        if not is_new:
            _check_present(catalog_file, ref)
            before = catalog_file.content().entries.get(ref)
            if before is None:
                raise CatalogError(f"{printable(ref)} comes with the package. Make a Preset of your own instead.")
        after = {**(before or {}), "description": description, "preset": members}
        return _apply(catalog_file, [Change(ref, before, after)])

    def _keep(self, proposal: Proposal) -> dict[str, Any]:
        self._proposal = proposal
        return {
            "review": proposal.review,
            "question": proposal.question,
            "notices": proposal.notices,
            "notEnabled": proposal.not_enabled,
        }


def _open(file: str) -> CatalogFile:
    """The file, with its approval unless it is the global one."""
    path = Path(file)
    approval = Approval(path.parent.parent, None)
    if path == approval.global_file:
        return CatalogFile(path)
    return CatalogFile(approval.project_file, approval)


def _listed_repositories(file: CatalogFile) -> list[str]:
    """The `repos` of a file that is known to be sound. They may have no entry installed yet."""
    if is_missing(file.path):
        return []
    return list(parse(read_text(file.path), printable(file.path)).get("repos", ()))


def _check_present(file: CatalogFile, ref: str) -> None:
    if ref in file.content().refs:
        return
    if Approval(file.path.parent.parent, None).is_awaited():
        raise CatalogError(f"{printable(file.path)} awaits approval. Run /hooks approve first.")
    raise CatalogError(f"{printable(file.path)} has changed, and no longer has {printable(ref)}.")


def _apply(file: CatalogFile, edits: Sequence[Edit]) -> list[str]:
    notice = file.apply(edits)
    return [in_pis_terms(notice)] if notice else []
