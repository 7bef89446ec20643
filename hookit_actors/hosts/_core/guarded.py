"""An agent's session, under the files that are in force in its directory."""

from collections.abc import Mapping, Sequence
from typing import Any

from hookit_actors import Catalog, CatalogError, Context, Engine, Event, Pending, Session
from hookit_actors._catalog.in_force import InForce, load_in_force
from hookit_actors._catalog.managed import BrokenManagedFiles

_PROBLEMS_FOR_THE_MODEL = 5


class GuardedSession:
    """Keeps one of the Engine's sessions in step with the managed, global and project files.

    It takes no lock, so one thread at a time may load or choose. `env` is the agent's environment, where that is not
    this process's own. `advice` tells the user what to do about broken files.
    """

    def __init__(
        self,
        engine: Engine,
        *,
        cwd: str,
        id: str,
        env: Mapping[str, str] | None = None,
        advice: str = "The user must mend it; `hookit check` helps.",
    ) -> None:
        self._engine = engine
        self._cwd = cwd
        self._id = id
        self._env = env
        self._advice = advice
        self._session: Session | None = None
        self._has_required = False
        self.in_force: InForce | None = None
        """None while no files are in force, because they are broken or not yet loaded. Events then fail closed."""
        self.choice: frozenset[str] | None = None
        """The session's own choice of entries. It may name some that are gone, since they may come back."""
        self.problems: Sequence[str] = ()
        """Why the latest load failed."""
        self.notices: Sequence[str] = ()
        """What the latest load has to tell the user."""

    @property
    def session(self) -> Session:
        """Raises CatalogError, with a text for the model, while no files are in force."""
        if self._session is None or self.in_force is None:
            raise CatalogError(["the Catalog is broken.", *self.problems[:_PROBLEMS_FOR_THE_MODEL], self._advice])
        return self._session

    def load(self, *, project_files: bool = True, keep_last_good: bool = True, remember: bool = True) -> None:
        """Read the files. Broken managed files always fail closed, and the others do unless `keep_last_good`.

        Without `remember`, a notice that is only given once is not used up.
        """
        try:
            in_force = load_in_force(self._cwd, environment=self._env, project_files=project_files, remember=remember)
            self._adopt(in_force)
        except CatalogError as error:
            self.problems = error.problems
            self.notices = ()
            if isinstance(error, BrokenManagedFiles) or not keep_last_good:
                self.in_force = None
        else:
            self.in_force = in_force
            self.problems = ()
            self.notices = in_force.notices

    def is_current(self) -> bool:
        """Whether the latest load succeeded, and no file has changed since."""
        return self.in_force is not None and not self.problems and self.in_force.is_current()

    def choose(self, choice: frozenset[str] | None) -> None:
        """Enable these entries in place of the defaults. None goes back to the defaults."""
        self.choice = choice
        if self._session is not None:
            self._session.set_enabled(None if choice is None else choice & self._session.catalog.entries.keys())

    def submit(self, event: Event, context: Context | Mapping[str, Any] | None = None) -> Pending:
        return self.session.submit(event, context=context)

    def close(self) -> None:
        if self._session is not None:
            self._session.close()
            self._session = None

    def _adopt(self, in_force: InForce) -> None:
        if self._session is None:
            self._session = self._engine.session(
                in_force.catalog,
                cwd=self._cwd,
                id=self._id,
                env=self._env,
                required=in_force.required,
                group=in_force.project,
                project=in_force.project,
            )
        else:
            required = in_force.required
            if required is None and self._has_required:  # To `reload`, None means that the old one stays.
                required = Catalog.from_dict({})
            self._session.reload(in_force.catalog, required=required)
        self._has_required = in_force.required is not None
        self.choose(self.choice)
