"""What guards one Pi session: its Catalog, and its choice of entries."""

import functools
from collections.abc import Sequence
from typing import Any

from hookit_actors import Catalog, CatalogError, Engine, ProjectFile, Session
from hookit_actors.hosts.pi import _choice

_UNTRUSTED = "Pi does not trust this project, so {} is ignored. Use /trust and restart Pi, or start it with --approve."
_PROBLEMS_FOR_THE_MODEL = 5


class Policy:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._cwd, self._trusted = ".", False
        self._reviewed: ProjectFile | None = None
        self.open: Session | None = None  # None until a Catalog has loaded
        self.choice: frozenset[str] | None = None  # may name entries that are gone, and that may come back
        self.problems: Sequence[str] = ()  # of the latest load
        self.notices: Sequence[str] = ()
        self.awaits_approval = False
        self.watches = functools.lru_cache(self._watches)

    def session(self) -> Session:
        if self.open is None:
            mend = "The user must mend it (`hookit check` helps), then run /hooks reload or restart Pi."
            raise CatalogError(["the Catalog is broken.", *self.problems[:_PROBLEMS_FOR_THE_MODEL], mend])
        return self.open

    def load(self, *, cwd: str, id: str, trusted: bool, stored: Sequence[Any]) -> None:
        """Read the files. If they are broken, the last good Catalog stays."""
        self._cwd, self._trusted = cwd, trusted
        self._read(id)
        self.restore(stored=stored)

    def restore(self, *, stored: Sequence[Any]) -> None:
        self._choose(_choice.read(stored))

    def switch(self, *, ref: str, on: bool | None = None) -> dict[str, Any]:
        """Turn an entry on, off or over. Returns what to store."""
        self.session().catalog.enabled_hooks([ref])  # refuses an unknown one, with a suggestion
        direct = self.direct()
        on = ref not in direct if on is None else on
        self._choose(chosen := direct | {ref} if on else direct - {ref})
        return _choice.write(chosen)

    def follow_defaults(self) -> dict[str, Any]:
        self.session()
        self._choose(None)
        return _choice.write(self.direct(), defaults=True)

    def direct(self) -> frozenset[str]:
        if self.choice is not None:
            return self.choice
        return frozenset(ref for ref, entry in self.session().catalog.entries.items() if entry.default)

    def review(self) -> dict[str, Any]:
        project = ProjectFile(self._cwd)
        if not self._trusted:
            raise CatalogError(_UNTRUSTED.format(project.path))
        text, self._reviewed = project.review(), project
        return {"path": str(project.path), "text": text, "approved": project.status == "approved"}

    def approve(self) -> None:
        """Approve what was reviewed, whatever the file holds by now. It counts from the next `load`."""
        if self._reviewed is None:
            raise CatalogError("The engine was restarted during the review. Run /hooks approve again.")
        self._reviewed.approve()

    def _read(self, session_id: str) -> None:
        project = ProjectFile(self._cwd)
        self.awaits_approval = self._trusted and project.status in ("unapproved", "changed")
        try:
            catalog = Catalog.discover(self._cwd, project=self._trusted)
            if self.open is None:
                self.open = self._engine.session(catalog, cwd=self._cwd, id=session_id)
            else:
                self.open.reload(catalog)
        except CatalogError as error:
            self.problems, self.notices = error.problems, ()
            return
        self.problems = ()
        self.notices = [notice.replace("`hookit trust`", "/hooks approve") for notice in catalog.notices]
        if not self._trusted and project.status != "absent":
            self.notices = [_UNTRUSTED.format(project.path)]

    def _choose(self, choice: frozenset[str] | None) -> None:
        self.choice = choice
        self.watches.cache_clear()
        if self.open:
            self.open.set_enabled(None if choice is None else choice & self.open.catalog.entries.keys())

    def _watches(self, event: str, tool: str | None) -> bool:
        return any(hook.event == event and (tool is None or hook.may_match_tool(tool)) for hook in self.session().hooks)
