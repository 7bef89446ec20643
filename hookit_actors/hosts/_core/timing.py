"""When an Effect reaches the model. Every host follows this one table, and adds only how it is done there.

The answer depends on the Effect and on the Moment of the Event that caused it. A message keeps a busy agent going,
unless it comes at the end of a turn and says `"triggerTurn": false`: otherwise a Hook that adds a note after every turn
would never let the agent stop. An idle agent wakes only for a message that asks for a turn.
"""

import enum
from typing import Literal, NamedTuple

from hookit_actors import AddContext, Effect, Interrupt, Message, RequestAction, RequestCorrectiveTurn, Shutdown

Moment = Literal["working", "ending", "idle"]
"""What the agent is doing: it is in a turn, it is ending a turn or a run and could still go on, or it has stopped."""


class Timing(enum.Enum):
    NEXT_REQUEST = enum.auto()
    """It joins the model's next request, whenever that is, and starts no turn."""

    STEER = enum.auto()
    """It joins the model's next request, and starts a turn if none would follow."""

    FOLLOW_UP = enum.auto()
    """It starts a turn when the agent would otherwise stop."""

    NEXT_PROMPT = enum.auto()
    """It waits for the user's next prompt."""

    @property
    def starts_turn(self) -> bool:
        return self in (Timing.STEER, Timing.FOLLOW_UP)


class _Row(NamedTuple):
    working: Timing
    ending: Timing
    idle: Timing


_MOMENTS: dict[str, Moment] = {"turn_end": "ending", "agent_end": "ending", "agent_settled": "idle"}

# By a message's `delivery` and `triggerTurn`.
_MESSAGES: dict[tuple[str, bool | None], _Row] = {
    ("steer", True): _Row(Timing.STEER, Timing.STEER, Timing.STEER),
    ("steer", None): _Row(Timing.STEER, Timing.STEER, Timing.NEXT_REQUEST),
    ("steer", False): _Row(Timing.STEER, Timing.NEXT_REQUEST, Timing.NEXT_REQUEST),
    ("followUp", True): _Row(Timing.FOLLOW_UP, Timing.FOLLOW_UP, Timing.FOLLOW_UP),
    ("followUp", None): _Row(Timing.FOLLOW_UP, Timing.FOLLOW_UP, Timing.NEXT_REQUEST),
    ("followUp", False): _Row(Timing.FOLLOW_UP, Timing.NEXT_REQUEST, Timing.NEXT_REQUEST),
    ("nextTurn", None): _Row(Timing.NEXT_PROMPT, Timing.NEXT_PROMPT, Timing.NEXT_PROMPT),
    ("nextTurn", False): _Row(Timing.NEXT_PROMPT, Timing.NEXT_PROMPT, Timing.NEXT_PROMPT),
}


def moment_of(event_name: str) -> Moment:
    return _MOMENTS.get(event_name, "working")


def timing_of(effect: Effect, moment: Moment) -> Timing | None:
    """Return when the model reads this Effect, or None if it is for the user or the host."""
    match effect:
        case AddContext():
            return Timing.NEXT_REQUEST
        case RequestCorrectiveTurn():
            return Timing.FOLLOW_UP
        case RequestAction(action=Message() as message):
            # A message in the user's name is a prompt, and a prompt always starts a turn.
            trigger_turn = True if message.send_as == "user" else message.trigger_turn
            timing: Timing = getattr(_MESSAGES[message.delivery, trigger_turn], moment)
            return timing
    return None


def text_for_model(effect: Effect) -> str:
    """Return the text of an Effect that has a Timing."""
    match effect:
        case AddContext(text=text) | RequestCorrectiveTurn(message=text) | RequestAction(action=Message(message=text)):
            return text
    raise ValueError(f"the {effect.type} Effect has no text for the model")


def interrupts(effect: Effect) -> bool:
    """Whether the Effect asks the agent to stop working."""
    match effect:
        case RequestAction(action=Interrupt() | Shutdown(interrupt=True)):
            return True
    return False
