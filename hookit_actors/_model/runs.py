"""What the engine keeps of an Invocation, beyond its Hook Result."""

import os
import random
from typing import NamedTuple

import attrs

from hookit_actors._model.entries import Hook
from hookit_actors._model.jsonvalue import JsonObject
from hookit_actors._model.kinds import Cause
from hookit_actors._model.outcomes import HookResult

_random = random.Random()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_random.seed)


def new_invocation_id() -> str:
    """A UUID4. `uuid.uuid4` makes a system call, and in a busy host getting the GIL back takes 5 ms."""
    digits = f"{_random.getrandbits(128):032x}"
    variant = "89ab"[int(digits[16], 16) % 4]
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:]}"


@attrs.frozen
class Ending:
    """How a command, a search or a custom actor's decision ended."""

    code: int | None
    cause: Cause | None = None
    detail: str = ""  # for the failure's text; a plain exit needs none
    started: bool = True  # only what started gets a row in the report
    output: str = ""  # the end of a command's stdout and stderr
    output_is_cut: bool = False
    stdout: str = ""  # the start of its stdout alone
    stdout_is_cut: bool = False
    offered: str | JsonObject | None = None  # a passing Hook's `output`: its context, input or result
    notice: str | None = None  # for the person
    context: str = ""  # for the model, from a passing shell that has a protocol
    asks: bool = False  # a failing shell that has a protocol leaves it to a person
    # What a HookActor raised. Only `hookit explain` shows it, since its message may quote a payload.
    exception: BaseException | None = attrs.field(default=None, eq=False, repr=False)

    @classmethod
    def unstarted(cls, cause: Cause, detail: str) -> "Ending":
        return cls(None, cause, detail, started=False)


ABORTED = Ending.unstarted("aborted", "was aborted")
PASSED = Ending(0)


class TimedEnding(NamedTuple):
    """An Ending, and how long the command or the actor took."""

    ending: Ending
    seconds: float = 0.0


class Run(NamedTuple):
    """A Hook Result, with what the Outcome's texts and its report need beside it."""

    hook: Hook
    result: HookResult
    ending: Ending
    seconds: float
    changed: bool = False  # it changed the Event
    text: str = ""  # for the model: a passing Hook's context, or a failing one's output
    text_is_cut: bool = False
    paths: tuple[str, ...] = ()  # that its `match` selected

    @property
    def failed(self) -> bool:
        return self.result.outcome != "pass"

    @property
    def asks(self) -> bool:
        """Whether a person can overrule its failure. A Hook that could not answer has judged nothing."""
        wants_to = self.hook.on_fail == "ask" or (self.hook.may_ask and self.ending.asks)
        return wants_to and self.result.code is not None

    @property
    def fails_event(self) -> bool:
        """A Hook may fail without its failure counting."""
        return self.result.outcome != "pass" and self.result.enforced
