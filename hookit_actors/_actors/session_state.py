"""What can change about a session."""

import threading
from collections.abc import Callable

import attrs

from hookit_actors._evaluation.state import SessionInfo
from hookit_actors._evaluation.verdict import AFRESH, Retries
from hookit_actors._model.extensions import Invocation
from hookit_actors._model.state import Objects

_MAX_QUESTIONS = 64
_making_state = threading.Lock()  # two actors may come first at once


@attrs.define(eq=False, weakref_slot=False)
class SessionState:
    """The little that an open session remembers between its Events."""

    info: SessionInfo
    retries: Retries = AFRESH  # the Aggregator's
    _save_retries: Callable[[str, Retries], object] | None = None
    warned: frozenset[str] = frozenset()  # Precondition's: the Hooks whose `when` gave 126 or 127
    is_closed: bool = False
    _questions: dict[str | None, tuple[Invocation, ...]] | None = None  # made when needed, so an idle session is small
    _actor_state: Objects | None = None

    def set_retries(self, retries: Retries) -> None:
        if retries != self.retries:
            self.retries = retries
            if self._save_retries:
                self._save_retries(self.info.id, retries)

    def keep_retries(self, retries: Retries, save: Callable[[str, Retries], object]) -> None:
        """Start from a stored count, and have each change saved."""
        self.retries = retries
        self._save_retries = save

    def actor_state(self) -> Objects:
        """What HookActors keep for it, in an Engine that has no state file."""
        with _making_state:
            if self._actor_state is None:
                self._actor_state = {}
            return self._actor_state

    def await_answer(self, tool_call_id: str | None, passed: tuple[Invocation, ...]) -> None:
        """Remember the Invocations that are overruled if the person says no. A host need not ever report that."""
        if self._questions is None:
            self._questions = {}
        self._questions[tool_call_id] = passed
        for oldest in list(self._questions)[:-_MAX_QUESTIONS]:
            self._questions.pop(oldest, None)

    def take_question(self, tool_call_id: str | None) -> tuple[Invocation, ...]:
        return self._questions.pop(tool_call_id, ()) if self._questions else ()
