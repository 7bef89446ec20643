"""The engine's private account of an Invocation."""

import os
import random

import attrs

from hookit_actors._model.entries import Hook
from hookit_actors._model.kinds import Cause
from hookit_actors._model.outcomes import HookResult

_random = random.Random()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_random.seed)


def new_invocation_id() -> str:
    """A UUID4. `uuid.uuid4` makes a system call, and in a busy host getting the GIL back takes 5 ms."""
    digits = f"{_random.getrandbits(128):032x}"
    return (
        f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-{'89ab'[int(digits[16], 16) % 4]}{digits[17:20]}-{digits[20:]}"
    )


@attrs.frozen
class Ending:
    """How a command, a search or a custom actor's decision ended."""

    code: int | None
    cause: Cause | None = None
    detail: str = ""  # for the failure's text; a plain exit needs none
    started: bool = True
    output: str = ""  # the end of a command's stdout and stderr
    output_is_cut: bool = False
    stdout: str = ""  # the start of its stdout alone
    stdout_is_cut: bool = False

    @classmethod
    def unstarted(cls, cause: Cause, detail: str) -> "Ending":
        return cls(None, cause, detail, started=False)


ABORTED = Ending.unstarted("aborted", "was aborted")


@attrs.frozen
class Run:
    """A Hook Result, with what the failure's text and the report need beside it."""

    hook: Hook
    result: HookResult
    ending: Ending
    seconds: float

    @property
    def failed(self) -> bool:
        return self.result.outcome != "pass"
