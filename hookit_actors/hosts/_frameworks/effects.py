"""A run's Effects: those that wait for their moment in the run, and those that go to the host."""

from collections.abc import Callable

import attrs

from hookit_actors import AddContext, AgentEnd, Effect, Outcome, Present, RequestAction
from hookit_actors.hosts._core.timing import Timing, interrupts, moment_of, text_for_model, timing_of
from hookit_actors.hosts._tools import logger

EffectTest = Callable[[Effect, Timing | None], bool]


@attrs.define
class HeldEffects:
    """Effects that wait for their moment. They stay in their Outcomes, the form in which Effects are stored."""

    outcomes: list[Outcome] = attrs.field(factory=list)

    def add(self, outcome: Outcome) -> None:
        if outcome.effects:
            self.outcomes.append(outcome)

    def find(self, wanted: EffectTest) -> Effect | None:
        return next((effect for outcome in self.outcomes for effect in only(outcome, wanted).effects), None)

    def take(self, wanted: EffectTest = lambda effect, timing: True) -> list[Outcome]:
        taken = [only(outcome, wanted) for outcome in self.outcomes]
        left = [without(outcome, wanted) for outcome in self.outcomes]
        self.outcomes = [outcome for outcome in left if outcome.effects]
        return [outcome for outcome in taken if outcome.effects]

    def take_texts(self, wanted: EffectTest) -> list[str]:
        """Take the wanted Effects, as messages for the model."""
        return [text_for_model(effect) for outcome in self.take(wanted) for effect in outcome.effects]


def only(outcome: Outcome, wanted: EffectTest) -> Outcome:
    # In a framework the run has already returned its answer at `agent_end`, where an agent is still busy.
    moment = "idle" if outcome.native.event == AgentEnd.name else moment_of(outcome.native.event)
    effects = tuple(effect for effect in outcome.effects if wanted(effect, timing_of(effect, moment)))
    return attrs.evolve(outcome, effects=effects)


def without(outcome: Outcome, unwanted: EffectTest) -> Outcome:
    return only(outcome, lambda effect, timing: not unwanted(effect, timing))


def is_context(effect: Effect, timing: Timing | None) -> bool:
    return isinstance(effect, AddContext)


def is_interruption(effect: Effect, timing: Timing | None) -> bool:
    return interrupts(effect)


def joins_next_request(effect: Effect, timing: Timing | None) -> bool:
    return timing in (Timing.NEXT_REQUEST, Timing.STEER)


def starts_turn(effect: Effect, timing: Timing | None) -> bool:
    return timing is not None and timing.starts_turn


def is_for_this_run(effect: Effect, timing: Timing | None) -> bool:
    """Whether the model reads it in this run. The next prompt starts another run, which only the host can reach."""
    return timing not in (None, Timing.NEXT_PROMPT)


def must_wait(effect: Effect, timing: Timing | None) -> bool:
    return is_for_this_run(effect, timing) or interrupts(effect)


def log_effect(effect: Effect, session_id: str) -> None:
    """Log an Effect that is for a host which gave no `on_effect`."""
    if isinstance(effect, Present):
        logger.warning("Session %r: %r", session_id, effect.message)
    elif isinstance(effect, RequestAction):
        what = f"the {effect.action.type} Action of {effect.hook_ref!r}"
        logger.warning("Session %r: %s is for the host, which gave no `on_effect`", session_id, what)
    elif isinstance(effect, AddContext):
        logger.warning("Session %r: the run ended before the model read the text of %r", session_id, effect.hook_ref)
    else:
        logger.warning("Session %r: the work fails its checks, but the run cannot take a turn", session_id)
