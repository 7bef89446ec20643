"""What can change about a session."""

import os
import threading
from collections.abc import Callable
from typing import NamedTuple

import attrs

from hookit_actors._actors.session_secrets import SessionSecrets
from hookit_actors._evaluation.state import SessionInfo
from hookit_actors._evaluation.verdict import AFRESH, Retries
from hookit_actors._model.context import Context
from hookit_actors._model.events import Event, ToolCall, over_limit
from hookit_actors._model.extensions import Invocation
from hookit_actors._model.same_call import call_digest
from hookit_actors._model.state import Objects

_MAX_QUESTIONS = 64
_making_state = threading.Lock()  # two actors may come first at once


class Question(NamedTuple):
    """A call that a person is asked about."""

    hook_refs: frozenset[str]  # of the Hooks that ask
    cwd: str | None  # the Context's
    passed: tuple[Invocation, ...]  # which are overruled if the person says no


@attrs.define(eq=False, weakref_slot=False)
class SessionState:
    """The little that an open session remembers between its Events."""

    info: SessionInfo
    retries: Retries = AFRESH  # the Aggregator's
    _save_retries: Callable[[str, Retries], object] | None = None
    warned: frozenset[str] = frozenset()  # Precondition's: the Hooks whose `when` gave 126 or 127
    is_closed: bool = False
    secrets: SessionSecrets = attrs.Factory(SessionSecrets)
    _questions: dict[str | None, Question] | None = None  # made when needed, so an idle session is small
    _remembered: dict[str, frozenset[str]] | None = None  # the allowed Hooks, by the call's digest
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

    def await_answer(self, tool_call_id: str | None, question: Question) -> None:
        """Keep the question until the host reports its answer, which it need never do."""
        if self._questions is None:
            self._questions = {}
        self._questions[tool_call_id] = question
        for oldest in list(self._questions)[:-_MAX_QUESTIONS]:
            self._questions.pop(oldest, None)

    def take_question(self, tool_call_id: str | None) -> Question | None:
        return self._questions.pop(tool_call_id, None) if self._questions else None

    def remember_yes(self, call: ToolCall, question: Question) -> None:
        with _making_state:
            if self._remembered is None:
                self._remembered = {}
        digest = call_digest(call, self._folder(question.cwd))
        self._remembered[digest] = self._remembered.get(digest, frozenset()) | question.hook_refs

    def allowed_refs(self, event: Event, context: Context) -> frozenset[str]:
        """The Hooks that a person has allowed this Event to pass, now or when asked about the same call before."""
        refs = frozenset(context.allowed_hooks)
        if self._remembered and isinstance(event, ToolCall) and not over_limit(event):
            return refs | self._remembered.get(call_digest(event, self._folder(context.cwd)), frozenset())
        return refs

    def _folder(self, cwd: str | None) -> str:
        return os.path.join(self.info.cwd, cwd or "")
