"""One Pi session: the files in force for it, its choice of entries, and the approval of its project files."""

import re
from collections.abc import Sequence
from typing import Any

from hookit_actors import Catalog, CatalogError, Engine, ProjectFile, Session
from hookit_actors._catalog import starters
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.catalog import default_choice
from hookit_actors._catalog.in_force import InForce
from hookit_actors.hosts._core.guarded import GuardedSession
from hookit_actors.hosts.pi import _choice

_UNTRUSTED = "Pi does not trust this project, so {} is ignored. Use /trust and restart Pi, or start it with --approve."
_ADVICE = "The user must mend it (`hookit check` helps), then run /hooks reload or restart Pi."
_TRUST_COMMAND = re.compile(r"`hookit trust(?: --cwd [^`]+)?(?<! --revoke)`")


def in_pis_terms(notice: str) -> str:
    """A notice that points to `/hooks approve` in place of the `hookit` command."""
    return _TRUST_COMMAND.sub("/hooks approve", notice)


class PiSession:
    """Its methods with keyword arguments are requests of the extension. `load` comes first."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._guarded: GuardedSession | None = None
        self.cwd = "."
        self._reviewed: ProjectFile | None = None
        self.trusted = False

    @property
    def guarded(self) -> GuardedSession:
        if self._guarded is None:
            raise CatalogError("no Catalog has been loaded")
        return self._guarded

    @property
    def session(self) -> Session:
        """Raises CatalogError while the files are broken."""
        return self.guarded.session

    @property
    def in_force(self) -> InForce | None:
        return self.guarded.in_force

    @property
    def notices(self) -> list[str]:
        notices = [in_pis_terms(notice) for notice in self.guarded.notices]
        if self.in_force and not self.trusted:
            notices += [_UNTRUSTED.format(ProjectFile(folder).path) for folder in self.in_force.project_folders]
        return notices

    @property
    def direct(self) -> frozenset[str]:
        """The entries that are enabled directly, and not only through a Preset."""
        choice = self.guarded.choice
        return default_choice(self.session.catalog) if choice is None else choice

    def load(self, *, cwd: str, id: str, trusted: bool, stored: Sequence[Any]) -> None:
        """Read the files. If the user's own are broken, the last good Catalog stays."""
        if self._guarded is None:
            self._guarded = GuardedSession(self._engine, cwd=cwd, id=id, advice=_ADVICE)
        self.cwd = cwd
        self.trusted = trusted
        self._guarded.load(project_files=trusted)
        self.restore(stored=stored)

    def restore(self, *, stored: Sequence[Any]) -> None:
        self.guarded.choose(_choice.read(stored))

    def switch(self, *, ref: str, on: bool | None = None) -> dict[str, Any]:
        """Turn an entry on, off or over. Returns what to store in the transcript."""
        catalog = self.session.catalog
        required = self.in_force.required if self.in_force else None
        if required and ref in required.entries and ref not in catalog.entries:
            raise CatalogError(f"{ref} is managed in {required.origins[ref]}, and no session can switch it.")
        catalog.enabled_hooks([ref])  # It refuses an unknown one, with a suggestion.
        spelled_out = _with_starter_presets_spelled_out(catalog, self.direct, holding=ref)
        if on is None:
            on = ref not in spelled_out
        chosen = self.direct | {ref} if on else spelled_out - {ref}
        self.guarded.choose(chosen)
        return _choice.write(chosen)

    def follow_defaults(self) -> dict[str, Any]:
        """Drop the session's own choice. Returns what to store in the transcript."""
        defaults = default_choice(self.session.catalog)
        self.guarded.choose(None)
        return _choice.write(defaults, defaults=True)

    def review(self) -> dict[str, Any]:
        """The outermost project file that awaits approval, read afresh. With no `text`, none does."""
        here = Approval(self.cwd, None)
        if not self.trusted:
            raise CatalogError(_UNTRUSTED.format(here.project_file))
        present = [approval for approval in (*here.above(), here) if approval.has_file()]
        awaited = [approval for approval in present if not _is_in_force(approval)]
        if not awaited and (present or here.exists()):
            return {}
        project = ProjectFile(awaited[0].project if awaited else here.project)
        text = project.review()  # It says so if there is no file.
        self._reviewed = project
        return {"path": str(project.path), "text": text}

    def approve(self) -> None:
        """Approve what was reviewed, whatever the file holds by now. It counts from the next `load`."""
        if self._reviewed is None:
            raise CatalogError("The engine was restarted during the review. Run /hooks approve again.")
        self._reviewed.approve()


def _with_starter_presets_spelled_out(catalog: Catalog, choice: frozenset[str], *, holding: str) -> frozenset[str]:
    """The choice, with their members in place of the starter Presets that hold a Hook, so that it can go off alone."""
    presets = [ref for ref in choice & catalog.entries.keys() if holding in starters.members_of(ref)]
    return choice.difference(presets).union(hook.ref for hook in catalog.enabled_hooks(presets))


def _is_in_force(approval: Approval) -> bool:
    try:
        return approval.current() == approval.in_force()
    except CatalogError:
        return False  # A review names what is wrong with the file, and approving again mends a damaged approval.
