"""The host of a HookActor. Its queue and timers are the Runner's, so they work even while the actor is stuck."""

import contextlib
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import attrs

from hookit_actors._actors.hosting import CLOSE_PATIENCE, Host, Raised
from hookit_actors._actors.tickets import Ticket
from hookit_actors._model.extensions import Decision, HookActor, Invocation
from hookit_actors._model.faults import log_fault
from hookit_actors._model.runs import ABORTED, Ending
from hookit_actors._model.text import quoted
from hookit_actors._process.jobs import Job, Slots
from hookit_actors._process.loop import Loop

_CANCEL_PATIENCE = 0.1


class _Consultation(Job):
    def __init__(self, ticket: Ticket, invocation: Invocation, done: Callable[[Ending, float], object]) -> None:
        super().__init__(ticket, done)
        self.seat = ticket.seat
        self.invocation = invocation
        self.deferred: Future[Any] | None = None
        self.given_up = False


@attrs.frozen
class _Decide:
    job: _Consultation


@attrs.frozen
class _Cancel:
    job: _Consultation
    ending: Ending


@attrs.frozen
class SessionClosed:
    session_id: str


class Decider(Host[HookActor]):
    def __init__(self, name: str, factory: Callable[[], HookActor], loop: Loop) -> None:
        super().__init__(f"actor {quoted(name)}", factory, HookActor, "decide")
        self._loop = loop
        self.slots: Slots[_Consultation] = Slots(loop, 1, self._begin)  # held while `decide` is on the stack

    def consult(self, ticket: Ticket, invocation: Invocation, done: Callable[[Ending, float], object]) -> None:
        """For any thread."""
        job = _Consultation(ticket, invocation, done)
        self._loop.call(lambda: self.slots.add(job))

    def on_receive(self, message: _Decide | _Cancel | SessionClosed) -> None:
        match message:
            case _Decide(job):
                answer = self.call(self._decide, job)
                self._loop.call(lambda: self._returned(job, answer))
            case _Cancel(job, ending):
                with contextlib.suppress(BaseException):  # the Future's callbacks run here, and they are user code
                    assert job.deferred
                    job.deferred.cancel()
                self._loop.call(lambda: job.finish(ending))
            case SessionClosed(session_id):
                self.notify("session_closed", session_id, timeout=CLOSE_PATIENCE)

    def _decide(self, job: _Consultation) -> object:
        # After `session_closed`, a late Invocation would bring the session's state back for good.
        return ABORTED if job.seat.closed or job.given_up else self.guest.decide(job.invocation)

    # The rest runs on the Loop.

    def _begin(self, job: _Consultation) -> None:
        timeout = job.invocation.hook.timeout
        late = Ending(None, "timeout", f"timed out after {timeout:g} s")
        job.started_at = time.monotonic()
        job.stop = lambda: self._give_up(job, attrs.evolve(ABORTED, started=True))
        job.set_timer(self._loop.call_later(timeout, lambda: self._give_up(job, late)))
        self.actor_ref.tell(_Decide(job))

    def _returned(self, job: _Consultation, answer: object) -> None:
        self.slots.release(job)
        self._settle(job, answer)

    def _settle(self, job: _Consultation, answer: object) -> None:
        if isinstance(answer, Future):
            job.deferred = answer
            if not job.given_up:
                answer.add_done_callback(lambda done: self._loop.call_soon(lambda: self._settle(job, _result(done))))
            elif not answer.done() and self.actor_ref.is_alive():
                self.actor_ref.tell(_Cancel(job, ABORTED))
        elif not job.given_up:
            job.finish(self._ending(answer))

    def _give_up(self, job: _Consultation, ending: Ending) -> None:
        if job.given_up:
            return
        job.given_up = True
        if job.deferred is None:
            job.finish(ending)
        else:  # the caller should find the Future cancelled, but does not wait long for that
            job.set_timer(self._loop.call_later(_CANCEL_PATIENCE, lambda: job.finish(ending)))
            self.actor_ref.tell(_Cancel(job, ending))

    def _ending(self, answer: object) -> Ending:
        if answer is ABORTED:
            return ABORTED
        if isinstance(answer, Decision):
            return Ending(answer.code, detail=answer.reason or f"{self.name} failed it with code {answer.code}")
        if isinstance(answer, Raised):
            log_fault(answer.error, self.name)
            return Ending(None, "error", f"{self.name} raised {type(answer.error).__name__}")
        return Ending(None, "error", f"{self.name} returned {type(answer).__name__}, not a Decision")


def _result(done: Future[Any]) -> object:
    try:
        return done.result()
    except BaseException as error:
        return Raised(error)
