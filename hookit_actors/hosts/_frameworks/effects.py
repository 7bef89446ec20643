"""A run's Effects: those that wait for their moment in the run, and those that go to the host."""

from collections.abc import Callable

import attrs

from hookit_actors import (
    AddContext,
    Effect,
    Interrupt,
    Message,
    Outcome,
    Present,
    RequestAction,
    RequestCorrectiveTurn,
    Shutdown,
)
from hookit_actors.hosts._tools import logger

EffectTest = Callable[[Effect], bool]


@attrs.define
class HeldEffects:
    """Effects that wait for their moment. They stay in their Outcomes, the form in which Effects are stored."""

    outcomes: list[Outcome] = attrs.field(factory=list)

    def add(self, outcome: Outcome) -> None:
        if outcome.effects:
            self.outcomes.append(outcome)

    def find(self, wanted: EffectTest) -> Effect | None:
        return next((effect for outcome in self.outcomes for effect in outcome.effects if wanted(effect)), None)

    def take(self, wanted: EffectTest = lambda effect: True) -> list[Outcome]:
        taken = [only(outcome, wanted) for outcome in self.outcomes]
        left = [without(outcome, wanted) for outcome in self.outcomes]
        self.outcomes = [outcome for outcome in left if outcome.effects]
        return [outcome for outcome in taken if outcome.effects]

    def take_texts(self, wanted: EffectTest) -> list[str]:
        """Take the wanted Effects, as messages for the model."""
        return [_text(effect) for outcome in self.take(wanted) for effect in outcome.effects]


def only(outcome: Outcome, wanted: EffectTest) -> Outcome:
    return attrs.evolve(outcome, effects=tuple(effect for effect in outcome.effects if wanted(effect)))


def without(outcome: Outcome, unwanted: EffectTest) -> Outcome:
    return only(outcome, lambda effect: not unwanted(effect))


def is_context(effect: Effect) -> bool:
    return isinstance(effect, AddContext)


def joins_next_request(effect: Effect) -> bool:
    message = _message(effect)
    return is_context(effect) or (message is not None and message.delivery == "steer")


def continues_run(effect: Effect) -> bool:
    """Whether it gives one more turn to an agent that is about to end. Context alone does not."""
    message = _message(effect)
    return isinstance(effect, RequestCorrectiveTurn) or (message is not None and message.delivery != "nextTurn")


def wakes_agent(effect: Effect) -> bool:
    """Whether it gives one more turn to an agent that has ended."""
    message = _message(effect)
    if message is None:
        return isinstance(effect, RequestCorrectiveTurn)
    return bool(message.trigger_turn) or message.send_as == "user"


def is_for_model(effect: Effect) -> bool:
    return is_context(effect) or continues_run(effect)


def interrupts(effect: Effect) -> bool:
    action = effect.action if isinstance(effect, RequestAction) else None
    return isinstance(action, Interrupt) or (isinstance(action, Shutdown) and bool(action.interrupt))


def must_wait(effect: Effect) -> bool:
    return is_for_model(effect) or interrupts(effect)


def log_effect(effect: Effect, session_id: str) -> None:
    """What becomes of an Effect that is for a host which gave no `on_effect`."""
    if isinstance(effect, Present):
        logger.warning("Session %r: %r", session_id, effect.message)
    elif isinstance(effect, RequestAction):
        what = f"the {effect.action.type} Action of {effect.hook_ref!r}"
        logger.warning("Session %r: %s is for the host, which gave no `on_effect`", session_id, what)
    elif isinstance(effect, AddContext):
        logger.warning("Session %r: the run ended before the model read the text of %r", session_id, effect.hook_ref)
    else:
        logger.warning("Session %r: the work fails its checks, but the run cannot take a turn", session_id)


def _message(effect: Effect) -> Message | None:
    if isinstance(effect, RequestAction) and isinstance(effect.action, Message):
        return effect.action
    return None


def _text(effect: Effect) -> str:
    if isinstance(effect, AddContext):
        return effect.text
    message = effect if isinstance(effect, RequestCorrectiveTurn) else _message(effect)
    assert message is not None
    return message.message
