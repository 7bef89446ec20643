"""What can change about a session."""

import itertools
import os
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

import attrs

from hookit_actors._actors.session_secrets import SessionSecrets
from hookit_actors._evaluation.state import SessionInfo
from hookit_actors._evaluation.verdict import AFRESH, Retries
from hookit_actors._model.context import Context
from hookit_actors._model.entries import Hook
from hookit_actors._model.events import Event, ToolCall, over_limit
from hookit_actors._model.extensions import Invocation
from hookit_actors._model.same_call import call_digest
from hookit_actors._model.state import Objects

_MAX_QUESTIONS = 64
_numbers = itertools.count()
_making_state = threading.Lock()  # two actors may come first at once


class Question(NamedTuple):
    """A call that a person is asked about."""

    hooks: tuple[Hook, ...]  # those that ask
    calls: tuple[Event, ...]  # if it has no id, the call as it came and as the Hooks left it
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
    # Made when needed, so an idle session is small. The key is the call's id, or else a number.
    _questions: dict[str | int, Question] | None = None
    _remembered: dict[str, tuple[Hook, ...]] | None = None  # the allowed Hooks, by the call's digest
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
        self._questions[next(_numbers) if tool_call_id is None else tool_call_id] = question
        for oldest in list(self._questions)[:-_MAX_QUESTIONS]:
            self._questions.pop(oldest, None)

    def take_question(self, call: ToolCall) -> Question | None:
        if not self._questions:
            return None
        if call.tool_call_id is not None:
            return self._questions.pop(call.tool_call_id, None)
        keys = [key for key, question in list(self._questions.items()) if call in question.calls]
        return self._questions.pop(keys[-1], None) if keys else None

    def remember_yes(self, call: ToolCall, question: Question) -> None:
        with _making_state:
            if self._remembered is None:
                self._remembered = {}
        digest = call_digest(call, self._folder(question.cwd))
        self._remembered[digest] = self._remembered.get(digest, ()) + question.hooks

    def allowed_refs(self, event: Event, context: Context, enabled: Sequence[Hook]) -> frozenset[str]:
        """The Hooks that a person has allowed this Event to pass, now or when asked about the same call before.

        An earlier yes lapses once its Hook has changed, as when it now blocks.
        """
        refs = frozenset(context.allowed_hooks)
        if self._remembered and isinstance(event, ToolCall) and not over_limit(event):
            asked = self._remembered.get(call_digest(event, self._folder(context.cwd)), ())
            return refs | {hook.ref for hook in asked if hook in enabled}
        return refs

    def _folder(self, cwd: str | None) -> str:
        return os.path.join(self.info.cwd, cwd or "")
