"""Running test cases through the real Engine."""

import contextlib
import functools
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
from immutabledict import immutabledict

from hookit_actors import ActionRow, AddContext, Catalog, EventError, Hook, Outcome
from hookit_actors._catalog.in_force import InForce
from hookit_actors._cli.case_folder import lay_out
from hookit_actors._cli.cases import Case
from hookit_actors._cli.expectations import differences
from hookit_actors._cli.trial import Trial
from hookit_actors._model.entries import with_placement
from hookit_actors._model.text import printable


@attrs.frozen
class CaseResult:
    case: Case
    differences: Sequence[str]
    seconds: float

    fired: frozenset[str]
    """The Hooks that failed, changed the Event or added context, and those that only have an Action, if selected."""


class CaseRunner(contextlib.ExitStack):
    """Runs cases against what is in force. Leaving it closes its Engines and removes its folder."""

    def __init__(
        self,
        in_force: InForce,
        enabled: Sequence[str] | None,
        cwd: str,
        actors: Mapping[str, Callable[[], Any]],
        *,
        may_react: bool,
    ) -> None:
        super().__init__()
        self._required = in_force.required
        self._catalog = in_force.catalog
        self._enabled = enabled
        self._actors = actors
        self._may_react = may_react
        self._trial = self._open_trial(in_force.catalog, cwd, in_force.project)
        self.hooks = self._trial.hooks

    def run_file(self, cases: Sequence[Case]) -> list[CaseResult]:
        """The cases of one file, which are the only ones that can share a session."""
        results = [self._run(case) for case in cases]
        self._trial.forget(*(case.line.session for case in cases))
        return results

    def _run(self, case: Case) -> CaseResult:
        trial = self._trial_for(case)
        started = time.monotonic()
        # A reactive Hook may send a real notification, so it runs only for a case that can check what it did.
        checks_reactions = case.expect.effects is not None or case.expect.text is not None
        outcome = trial.evaluate(case.line, with_reactions=self._may_react and checks_reactions)
        seconds = time.monotonic() - started
        trial.forget(None)
        return CaseResult(case, differences(case.expect, outcome), seconds, self._fired(outcome))

    def _trial_for(self, case: Case) -> Trial:
        if case.layout is None:
            return self._trial
        try:
            lay_out(case.layout, self._case_folder)
        except EventError as error:
            raise EventError(f"{printable(case.file)}: line {case.line.number}: {error}") from error
        return self._trial_in_case_folder

    @functools.cached_property
    def _case_folder(self) -> Path:
        temporary = self.enter_context(tempfile.TemporaryDirectory(prefix="hookit-"))
        folder = Path(temporary, "project").resolve()
        folder.mkdir()
        return folder

    @functools.cached_property
    def _trial_in_case_folder(self) -> Trial:
        """That folder is the project for every Hook, those of project files too."""
        entries = {
            ref: with_placement(entry, project=None) if isinstance(entry, Hook) else entry
            for ref, entry in self._catalog.entries.items()
        }
        catalog = attrs.evolve(self._catalog, entries=immutabledict(entries))
        return self._open_trial(catalog, str(self._case_folder), str(self._case_folder))

    def _open_trial(self, catalog: Catalog, cwd: str, project: str) -> Trial:
        trial = Trial(catalog, self._enabled, cwd, self._actors, required=self._required, project=project)
        self.enter_context(trial.engine)
        return trial

    def _fired(self, outcome: Outcome) -> frozenset[str]:
        only_act = {hook.ref for hook in self.hooks if hook.shell == "true"}
        fired = {effect.hook_ref for effect in outcome.effects if isinstance(effect, AddContext)}
        for row in outcome.report.rows if outcome.report else ():
            if isinstance(row, ActionRow):
                fired.update({row.hook_ref} & only_act)
            elif row.changed or not row.passed:
                fired.add(row.hook_ref)
        unfinished = {result.hook_ref for result in outcome.results if result.cause}
        return frozenset(fired - unfinished)
