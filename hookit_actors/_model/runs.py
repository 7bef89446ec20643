"""The engine's private account of an Invocation."""

import attrs

from hookit_actors._model.entries import Hook
from hookit_actors._model.kinds import Cause
from hookit_actors._model.outcomes import HookResult


@attrs.frozen
class Ending:
    """How a command, a search or a custom actor's decision ended."""

    code: int | None
    cause: Cause | None = None
    detail: str = ""  # for the failure's text; a plain exit needs none
    started: bool = True
    output: str = ""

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
