"""Handing an Outcome's Effects to the host: in order, best-effort, on the caller's thread or loop."""

import inspect
from collections.abc import Callable

import attrs

from hookit_actors._model.faults import log_fault
from hookit_actors._model.outcomes import Effect, Outcome, RequestAction
from hookit_actors._model.text import printable


@attrs.frozen(kw_only=True)
class DeliveryFailure:
    effect: Effect
    error: Exception

    def __str__(self) -> str:
        return printable(f"{_name(self.effect)} could not be delivered: {self.error!r}")


def _name(effect: Effect) -> str:
    if isinstance(effect, RequestAction):
        return f"the {effect.action.type} Action of {effect.hook_ref}"
    return f"the {effect.type} Effect"


def _failure(effect: Effect, error: Exception) -> DeliveryFailure:
    log_fault(error, f"delivering {_name(effect)}")
    return DeliveryFailure(effect=effect, error=error)


def deliver(outcome: Outcome, handler: Callable[[Effect], object]) -> tuple[DeliveryFailure, ...]:
    """Call `handler` with each Effect. One that raises is logged and returned, and stops no later one."""
    failures = []
    for effect in outcome.effects:
        try:
            if inspect.iscoroutine(result := handler(effect)):
                result.close()
                raise TypeError("an async handler needs adeliver")
        except Exception as error:
            failures.append(_failure(effect, error))
    return tuple(failures)


async def adeliver(outcome: Outcome, handler: Callable[[Effect], object]) -> tuple[DeliveryFailure, ...]:
    """Like `deliver`, and awaits what the handler returns before it goes on."""
    failures = []
    for effect in outcome.effects:
        try:
            if inspect.isawaitable(result := handler(effect)):
                await result
        except Exception as error:
            failures.append(_failure(effect, error))
    return tuple(failures)
