"""Letting a person say yes to a call that Hooks have stopped, in every agent and Pi.

A host shows `SessionAllowances` each prompt of the person's, and begins an `Attempt` before it evaluates a call. So an
allowance is known in advance: the Hooks run once, their no is recorded, and the checkpoint is taken as ever.
If the store cannot be used, nothing is allowed and calls are judged as ever.
"""

import contextlib
import functools
import hashlib
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

import attrs

from hookit_actors import EngineError, HookitError, HookResult, Outcome, Session, ToolCall
from hookit_actors._engine.inspection import redactor
from hookit_actors._model.events import over_limit
from hookit_actors._model.same_call import call_digest
from hookit_actors._model.text import printable, shortened
from hookit_actors.hosts._core.allowances import Allowance, AllowanceStore, StoppedCall, allowance_for
from hookit_actors.stock._cleaning import SecretCleaner, main_value

ALLOW_PROMPT = re.compile(r"\s*hookit +allow(?: +(?P<id>\w+))?\s*")

_MOST_LISTED = 10
_HOW_TO_ALLOW = "To allow it once, the user can send `hookit allow {id}` as a prompt, or run that in a terminal."
_HOW_TO_ANSWER = "Where nobody can be asked, the user can allow it once with `hookit allow {id}`."
_MAY_RETRY = "hookit: the user has allowed this call, once. You may try it again now, exactly as it was: {text}"


class PromptReply(NamedTuple):
    """What comes of a prompt. All is None unless it is `hookit allow`."""

    refusal: str | None = None
    """Why nothing was allowed. The prompt then does not go to the model."""

    notice: str | None = None
    context: str | None = None
    """For the model."""


@attrs.frozen
class SessionAllowances:
    """The store, as one session of an agent uses it."""

    store: AllowanceStore
    project: str
    session_key: str

    def read_prompt(self, prompt: str, *, by: str | None) -> PromptReply:
        """Only for what a person has sent: no subagent's prompt, corrective turn or Action's message."""
        reply = PromptReply()
        if request := ALLOW_PROMPT.fullmatch(prompt):
            try:
                call = self._meant_call(request["id"])
                self.store.add(self.project, allowance_for(call, by=by, session=self.session_key))
            except HookitError as error:
                return PromptReply(refusal=f"hookit: nothing is allowed. {error}")
            reply = PromptReply(
                notice=f"hookit: allowed once: {shortened(call.text)}", context=_MAY_RETRY.format(text=call.text)
            )
        with contextlib.suppress(EngineError):
            self.store.note_prompt(self.project, self.session_key)
        return reply

    def note_approved(self, id: str) -> None:
        """The agent's own dialog has let this call run, so it was not stopped after all."""
        with contextlib.suppress(EngineError):
            self.store.drop_stopped(self.project, id)

    def _meant_call(self, id: str | None) -> StoppedCall:
        calls = [call for call in self.store.stopped_calls(self.project) if call.session == self.session_key]
        meant = [call for call in calls if (call.id == id.lower() if id else call.is_since_prompt)]
        if len(meant) == 1:
            return meant[0]
        if meant:
            problem = "Several calls were stopped."
        elif id:
            problem = f"No call with the id {id} was stopped in this session."
        else:
            problem = "No call was stopped since your last prompt."
        offered = [call for call in meant or calls if not call.obstacle][-_MOST_LISTED:]
        choices = [f"  hookit allow {call.id}   {shortened(call.text)}" for call in offered]
        raise HookitError("\n".join([f"{problem} To allow one, send:", *choices]) if choices else problem)


class Attempt:
    """One try at a call, which Hooks may see as several `parts`, such as one for each file of a patch.

    Evaluate each part with `allowed_hooks` in its Context. Then call `record_pass`, `record_refusal` or
    `record_question`. `has_dialog` says that the `ask` actor reaches a person, whose no overrules any allowance.
    """

    def __init__(
        self,
        allowances: SessionAllowances,
        session: Session,
        parts: Sequence[ToolCall],
        *,
        cwd: str | None,
        has_dialog: bool = False,
    ) -> None:
        self._store = allowances.store
        self._project = allowances.project
        self._session_key = allowances.session_key
        self._session = session
        self._parts = parts
        self._folder = os.path.join(session.cwd, cwd) if cwd else session.cwd
        self._taken: Allowance | None = None
        self._in_use: list[Allowance] = []
        with contextlib.suppress(EngineError):
            self._find_allowances()
        refs = {ref for allowance in self._in_use for ref in allowance.hooks}
        if refs and has_dialog:
            refs -= {hook.ref for hook in session.hooks if hook.actor == "ask"}
        self.allowed_hooks = tuple(sorted(refs))
        self.id: str | None = None
        """What a person can allow it by, once it has been stopped."""

    def record_pass(self, outcomes: Sequence[Outcome]) -> None:
        """Tell the history and the other Observers who has allowed it."""
        for part, outcome in zip(self._parts, outcomes, strict=True):
            overruled = {result.hook_ref for result in outcome.results if result.allowed}
            if used := [each for each in self._in_use if overruled.intersection(each.hooks)]:
                self._session.record_answer(part, approved=True, by=used[-1].by)

    def record_refusal(self, outcomes: Sequence[Outcome], reason: str) -> str:
        """Store the stopped call. Return the reason, with how to allow the call if that can be done."""
        with contextlib.suppress(EngineError):
            if self._taken:  # The call has not run, so the yes still stands.
                self._store.add(self._project, self._taken)
            self._store_stopped(outcomes)
        return f"{reason}\n{_HOW_TO_ALLOW.format(id=self.id)}" if self.id else reason

    def record_question(self, outcomes: Sequence[Outcome], question: str) -> str:
        """The same for a question to an agent that refuses the call by itself if nobody is there."""
        with contextlib.suppress(EngineError):
            self._store_stopped(outcomes)
        return f"{question}\n{_HOW_TO_ANSWER.format(id=self.id)}" if self.id else question

    @functools.cached_property
    def _digest(self) -> str | None:
        """None for a call that is past a limit, of which only a part is known."""
        if any(map(over_limit, self._parts)):
            return None
        digests = [call_digest(part, self._folder) for part in self._parts]
        return hashlib.sha256(" ".join(digests).encode()).hexdigest()

    def _find_allowances(self) -> None:
        for allowance in self._store.allowances(self._project):
            if allowance.digest is None:
                self._in_use.append(allowance)
            elif self._is_for_this_call(allowance) and self._store.take(self._project, allowance):
                self._taken = allowance
                self._in_use.append(allowance)

    def _is_for_this_call(self, allowance: Allowance) -> bool:
        return allowance.session in (None, self._session_key) and allowance.digest == self._digest

    def _store_stopped(self, outcomes: Sequence[Outcome]) -> None:
        results = [result for outcome in outcomes for result in outcome.results]
        failures = [result for result in results if result.outcome != "pass" and result.enforced]
        if not failures or self._digest is None:
            return
        # A Hook may get its turn only once another is allowed. The next yes must then cover both.
        refs = [*(self._taken.hooks if self._taken else ()), *(failure.hook_ref for failure in failures)]
        cleaner = SecretCleaner(redactor(self._session))
        stopped = self._store.add_stopped(
            self._project,
            session=self._session_key,
            digest=self._digest,
            text=self._text(cleaner),
            folder=cleaner.text(self._folder),
            hooks=tuple(dict.fromkeys(refs)),
            obstacle=self._obstacle(failures),
        )
        if not stopped.obstacle:
            self.id = stopped.id

    def _text(self, cleaner: SecretCleaner) -> str:
        texts = [
            f"{cleaner.text(part.tool_name)}: {main_value(cleaner.input(part.tool_name, part.to_dict()['input']))}"
            for part in self._parts[:_MOST_LISTED]
        ]
        if unlisted := len(self._parts) - len(texts):
            texts.append(f"and {unlisted} more")
        return "; ".join(texts)

    def _obstacle(self, failures: Sequence[HookResult]) -> str | None:
        required = self._session.required
        required_refs = {hook.ref for hook in required.enabled_hooks()} if required else set()
        for failure in failures:
            if failure.hook_ref in required_refs:
                return f"an administrator requires {printable(failure.hook_ref)}"
            if failure.code is None:
                return f"{printable(failure.hook_ref)} gave no answer"
        return None
