"""The queue of Invocations that wait for one HookActor, and their timeouts.

All of it but `Consultation.begin` runs on the Runner's thread, so it works even while the actor is stuck.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import attrs

from hookit_actors._actors.extensions.raised import UserCodeRaised, result_of
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._evaluation.decisions import ending_of
from hookit_actors._model.extensions import Decision, Invocation
from hookit_actors._model.faults import log_fault
from hookit_actors._model.lane import Lane
from hookit_actors._model.runs import ABORTED, Ending
from hookit_actors._process.jobs import QUEUED_TOO_LONG, Job, Slots
from hookit_actors._process.loop import Loop
from hookit_actors.errors import HookitError

_CANCEL_TIMEOUT_SECONDS = 0.1
_ABORTED_WHILE_DECIDING = attrs.evolve(ABORTED, started=True)


def lane_of(invocation: Invocation) -> Lane:
    """One for a whole group, so that its shared counts see what it does in order, and it holds up no other group."""
    return Lane(f"session {invocation.session_id}" if invocation.group is None else f"group {invocation.group}", 0)


class Consultation(Job):
    """One Invocation's wait for its Decision."""

    def __init__(
        self, pending: PendingEvaluation, invocation: Invocation, done: Callable[[Ending, float], object]
    ) -> None:
        super().__init__(pending, done)
        self.invocation = invocation
        self.deferred: Future[Any] | None = None
        self.is_given_up = False
        self.on_finished: Callable[[], object] = lambda: None
        self._session = pending.session

    def finish(self, ending: Ending) -> None:
        if not self.finished:
            super().finish(ending)
            self.on_finished()

    def begin(self) -> bool:
        """Called just before `decide`, on the actor's side, to start the Hook's clock. False if it is too late."""
        # After `session_closed`, a late Invocation would bring the session's state back for good.
        if self._session.is_closed or self.is_given_up:
            return False
        self.started_at = time.monotonic()
        return True


@attrs.frozen(eq=False, repr=False)
class Decide:
    """To the actor's host: call `decide`."""

    consultation: Consultation

    @property
    def lane(self) -> Lane:
        return lane_of(self.consultation.invocation)


@attrs.frozen(eq=False, repr=False)
class Cancel:
    """To the actor's host: cancel the Future that `decide` gave, and end the Consultation so."""

    consultation: Consultation
    ending: Ending


class Consultations:
    """Lets one Invocation at a time into `decide`. One that has been given a Future waits outside."""

    def __init__(self, actor_name: str, loop: Loop, tell_host: Callable[[Decide | Cancel], None]) -> None:
        self._actor_name = actor_name
        self._loop = loop
        self._tell_host = tell_host
        self._deciding: Slots[Consultation] = Slots(loop, 1, self._send)
        self._open: Slots[Consultation] | None = None

    @property
    def backlog(self) -> int:
        return len(self._deciding.waiting) + (len(self._open.waiting) if self._open else 0)

    def limit_open(self, capacity: int) -> None:
        """Let only so many Consultations go on at once, those that wait for a Future included."""
        self._open = Slots(self._loop, capacity, self._admit)

    def add(self, consultation: Consultation) -> None:
        (self._open or self._deciding).add(consultation)

    def returned(self, consultation: Consultation, answer: object) -> None:
        """`decide` has returned this."""
        self._deciding.release(consultation)
        self._settle(consultation, answer)

    def _admit(self, consultation: Consultation) -> None:
        slots = self._open
        assert slots
        consultation.on_finished = lambda: slots.release(consultation)
        self._deciding.add(consultation)

    def _send(self, consultation: Consultation) -> None:
        sent_at = time.monotonic()
        consultation.stop = lambda: self._give_up(consultation, _ABORTED_WHILE_DECIDING)
        self._watch(consultation, sent_at, consultation.invocation.hook.timeout)
        self._tell_host(Decide(consultation))

    def _watch(self, consultation: Consultation, sent_at: float, delay: float) -> None:
        consultation.set_timer(self._loop.call_later(delay, lambda: self._check_time(consultation, sent_at)))

    def _check_time(self, consultation: Consultation, sent_at: float) -> None:
        """The time until `decide` began, as when the actor was still in `session_closed`, is queue time."""
        timeout = consultation.invocation.hook.timeout
        owner = consultation.owner
        if consultation.started_at is None:
            deadline = sent_at + owner.max_queued - owner.queued
            ending = QUEUED_TOO_LONG
        else:
            deadline = consultation.started_at + timeout
            ending = Ending(None, "timeout", f"timed out after {timeout:g} s")
        remaining = deadline - time.monotonic()
        if remaining > 0:
            self._watch(consultation, sent_at, min(remaining, timeout))
        else:
            self._give_up(consultation, ending)

    def _settle(self, consultation: Consultation, answer: object) -> None:
        if not isinstance(answer, Future):
            if not consultation.is_given_up:
                consultation.finish(self._ending(consultation, answer))
            return

        def resolved(future: Future[Any]) -> None:
            self._loop.call_soon(lambda: self._settle(consultation, result_of(future)))

        consultation.deferred = answer
        if not consultation.is_given_up:
            answer.add_done_callback(resolved)
        elif not answer.done():
            self._tell_host(Cancel(consultation, ABORTED))

    def _give_up(self, consultation: Consultation, ending: Ending) -> None:
        if consultation.is_given_up:
            return
        consultation.is_given_up = True
        if consultation.deferred is None:
            consultation.finish(ending)
            return
        # The caller should find the Future cancelled, but does not wait long for that.
        consultation.set_timer(self._loop.call_later(_CANCEL_TIMEOUT_SECONDS, lambda: consultation.finish(ending)))
        self._tell_host(Cancel(consultation, ending))

    def _ending(self, consultation: Consultation, answer: object) -> Ending:
        if answer is ABORTED:
            return ABORTED
        if isinstance(answer, Decision):
            return ending_of(answer, consultation.invocation.hook, self._actor_name)
        if isinstance(answer, UserCodeRaised):
            log_fault(answer.error, self._actor_name)
            detail = f"{self._actor_name} raised {type(answer.error).__name__}"
            if isinstance(answer.error, HookitError):  # another error's message may quote a payload
                detail += f": {answer.error}"
            return Ending(None, "error", detail, exception=answer.error)
        return Ending(None, "error", f"{self._actor_name} returned {type(answer).__name__}, not a Decision")
