"""Sending a run's Events to its session, and sorting the Effects that come back."""

import contextlib
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import attrs

from hookit_actors import Context, Effect, EngineError, Event, Outcome, RequestAction, adeliver, deliver
from hookit_actors.hosts._frameworks import effects
from hookit_actors.hosts._frameworks.sessions import SessionLike

T = TypeVar("T")
OnEffect = Callable[[Effect, Any], object]


@attrs.define(kw_only=True)
class Evaluator:
    """Evaluates one run's Events. It holds the Effects that belong to a later moment, and gives the host the rest.

    With `blocking`, no method ever suspends, so that `complete` can run it where there is no event loop.
    """

    session: SessionLike
    context: Context
    on_effect: OnEffect | None
    blocking: bool
    held: effects.HeldEffects = attrs.field(factory=effects.HeldEffects)

    @property
    def interruption(self) -> str | None:
        """The text that says so, if a Hook has asked to stop the run."""
        effect = self.held.find(effects.is_interruption)
        if isinstance(effect, RequestAction):
            return f"The run was interrupted by the Hook {effect.hook_ref}."
        return None

    async def evaluate(self, event: Event, *, aborted: bool = False, cwd: str | None = None) -> Outcome:
        context = self.context
        if aborted or cwd:
            context = attrs.evolve(context, aborted=aborted, cwd=cwd)
        if self.blocking:
            outcome = self.session.evaluate(event, context=context)
        else:
            outcome = await self.session.aevaluate(event, context=context)
        if outcome.effects:
            self.held.add(effects.only(outcome, effects.must_wait))
            await self._deliver(effects.without(outcome, effects.must_wait))
        return outcome

    async def release(self) -> None:
        """Give the host the Effects that are still held."""
        for outcome in self.held.take():
            await self._deliver(outcome)

    async def _deliver(self, outcome: Outcome) -> None:
        if self.blocking:
            deliver(outcome, self._give_to_host)
        else:
            await adeliver(outcome, self._give_to_host)

    def _give_to_host(self, effect: Effect) -> object:
        if self.on_effect:
            return self.on_effect(effect, self.session)
        effects.log_effect(effect, self.session.id)
        return None


def complete(steps: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that never suspends."""
    with contextlib.closing(steps):
        try:
            steps.send(None)
        except StopIteration as done:
            result: T = done.value
            return result
    raise EngineError("a synchronous run cannot wait for an awaitable")
