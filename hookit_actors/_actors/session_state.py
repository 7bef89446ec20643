"""What can change about a session."""

import attrs

from hookit_actors._evaluation.state import SessionInfo
from hookit_actors._evaluation.verdict import AFRESH, Retries
from hookit_actors._model.extensions import Invocation

_MAX_QUESTIONS = 64


@attrs.define(eq=False, weakref_slot=False)
class SessionState:
    """The little that an open session remembers between its Events."""

    info: SessionInfo
    retries: Retries = AFRESH  # the Aggregator's
    warned: frozenset[str] = frozenset()  # Precondition's: the Hooks whose `when` gave 126 or 127
    is_closed: bool = False
    _questions: dict[str | None, tuple[Invocation, ...]] | None = None  # made when needed, so an idle session is small

    def await_answer(self, tool_call_id: str | None, passed: tuple[Invocation, ...]) -> None:
        """Remember the Invocations that are overruled if the person says no. A host need not ever report that."""
        if self._questions is None:
            self._questions = {}
        self._questions[tool_call_id] = passed
        for oldest in list(self._questions)[:-_MAX_QUESTIONS]:
            self._questions.pop(oldest, None)

    def take_question(self, tool_call_id: str | None) -> tuple[Invocation, ...]:
        return self._questions.pop(tool_call_id, ()) if self._questions else ()
