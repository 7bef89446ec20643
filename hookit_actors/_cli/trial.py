"""Trying Events one at a time, for an author: the real Engine, with a look behind the Outcome."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hookit_actors import Catalog, Engine, EngineError, EventError, Outcome
from hookit_actors._catalog.catalog import without
from hookit_actors._cli.lines import EventLine
from hookit_actors._engine.inspection import InspectingEngine, TracedOutcome, run_task
from hookit_actors._engine.options import session_policy
from hookit_actors._engine.policy import Policy, make_policy
from hookit_actors._evaluation.command_input import inherited
from hookit_actors._model.codec import expect
from hookit_actors._model.runs import Ending
from hookit_actors._pattern.searching import Search, SearchTask


def search(engine: Engine, wanted: Search) -> Ending:
    """By the Engine's workers and under their time limit. The code is 0 if found, 1 if not, and None if it ran away."""
    result = run_task(engine, SearchTask((Search(*wanted),)))
    if isinstance(result, Ending):
        return result
    return Ending(0 if result.value else 1)


def environment(line: EventLine) -> Mapping[str, str]:
    """The variables that the line adds. Raises EventError."""
    try:
        variables: Mapping[str, str] = expect(line.case.get("env", {}), Mapping)
        inherited(variables, "env")
    except ValueError as error:
        raise EventError(f"env: {error}") from error
    except EngineError as error:
        raise EventError(str(error)) from error
    return variables


def _without_reactions(policy: Policy) -> Policy:
    reactive = {hook.ref for hook in policy.enabled.hooks if hook.event == "hook_result"}
    if not reactive:
        return policy
    required = policy.required and without(policy.required, reactive)
    return make_policy(without(policy.catalog, reactive), policy.choice, required)


class Trial:
    """Some Hooks, and an Engine that judges lines by them. Close its `engine` when done."""

    def __init__(
        self,
        catalog: Catalog,
        enabled: Sequence[str] | None,
        cwd: str,
        actors: Mapping[str, Callable[[], Any]],
        *,
        required: Catalog | None = None,
        project: str | None = None,
    ) -> None:
        self.catalog = catalog
        self.policy = session_policy(catalog, enabled, required)
        self.hooks = self.policy.enabled.hooks
        self._policy_without_reactions = _without_reactions(self.policy)
        self.engine = InspectingEngine(actors=actors)
        self._cwd = cwd
        self._project = project
        # An unknown actor is an error before any line is read.
        self.engine.session(catalog, required=required).close()

    def evaluate(self, line: EventLine, *, with_reactions: bool = True) -> Outcome:
        policy = self.policy if with_reactions else self._policy_without_reactions
        return self._evaluate(policy, line, is_traced=False).outcome

    def trace(self, line: EventLine) -> TracedOutcome:
        """The Outcome, with what the stages did."""
        return self._evaluate(self.policy, line, is_traced=True)

    def forget(self, *sessions: str | None) -> None:
        """Their next Events start afresh."""
        for session in sessions:
            self.engine.forget(session)

    def _evaluate(self, policy: Policy, line: EventLine, *, is_traced: bool) -> TracedOutcome:
        return self.engine.evaluate(
            policy,
            line.event,
            session_id=line.session,
            context=line.context,
            cwd=self._cwd,
            project=self._project,
            env=environment(line),
            is_traced=is_traced,
        )
