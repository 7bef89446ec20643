"""Delivering Effects to an agent, which can only be spoken to in the answer to one of its Events."""

from hookit_actors import Effect, Interrupt, Outcome, Present, RequestAction
from hookit_actors._model.text import printable
from hookit_actors.hosts._core.timing import Timing, interrupts, moment_of, text_for_model, timing_of
from hookit_actors.hosts.agents._common.answer import AgentAnswer, paragraphs
from hookit_actors.hosts.agents._server.agent_session import AgentSession

_MAX_CONTINUATIONS = 5  # In a row, for messages. The Engine has its own cap on corrective turns.


class Delivery:
    """Puts Effects into the AgentAnswer to one Event. What that cannot carry waits in the session, or is reported."""

    def __init__(self, session: AgentSession, event: str, answer: AgentAnswer) -> None:
        self._session = session
        self._host = session.host
        self._event = event
        self._answer = answer
        self._context: list[str] = []
        self._next_turn: list[str] = []

    def add(self, outcome: Outcome) -> None:
        moment = moment_of(outcome.native.event)
        for effect in outcome.effects:
            if timing := timing_of(effect, moment):
                self._tell_model(effect, timing)
            elif isinstance(effect, Present):
                self._answer.notices.append(effect.message)
            elif isinstance(effect, RequestAction):
                halted = interrupts(effect) and self.halt(f"Stopped by {effect.hook_ref}.")
                if not (halted and isinstance(effect.action, Interrupt)):
                    self._report_undelivered(effect)

    def halt(self, reason: str) -> bool:
        """Make the agent stop working. False if it cannot be told so now."""
        if self._event not in self._host.can_halt_at:
            return False
        self._answer.halt = reason
        with self._session.lock:
            self._session.halt = reason
        return True

    def finish(self) -> AgentAnswer:
        answer = self._answer
        session = self._session
        carryover = session.carryover
        if answer.halt:
            answer.continuation = None
            if self._event == "tool_call" and not answer.refusal:
                answer.refusal = answer.halt
                answer.question = answer.input = None
        with session.lock:
            carryover.context += self._context
            if self._event == "user_prompt" and not answer.refusal:
                carryover.context += carryover.next_turn
                carryover.next_turn = []
            carryover.next_turn += self._next_turn
            # Some agents drop the context that comes with a refusal, a halt or a new result.
            if self._event in self._host.takes_context_at and not (answer.refusal or answer.halt or answer.result):
                answer.context = list(dict.fromkeys(carryover.context))
                carryover.context = []
            elif self._event == "tool_result" or (self._event == "tool_call" and answer.refusal):
                answer.add_to_feedback(paragraphs(carryover.context))
                carryover.context = []
            if self._event == "agent_end":
                carryover.continuation = answer.continuation
                carryover.continuations = carryover.continuations + 1 if answer.continuation else 0
            if self._event in self._host.hides_notices_at:
                session.notices += answer.notices
                answer.notices = []
            else:
                while session.notices:
                    answer.notices.insert(0, session.notices.pop())
        answer.notices = [_for_a_terminal(notice) for notice in dict.fromkeys(answer.notices)]
        answer.question = answer.question and _for_a_terminal(answer.question)
        return answer

    def _tell_model(self, effect: Effect, timing: Timing) -> None:
        text = text_for_model(effect)
        # An agent can be given another turn only at a stop. At any other Event a turn follows anyway.
        starts_turn = timing.starts_turn and self._event == "agent_end"
        is_looping = starts_turn and self._session.carryover.continuations >= _MAX_CONTINUATIONS
        if isinstance(effect, RequestAction) and (is_looping or self._event == "session_end"):
            self._report_undelivered(effect)
        elif starts_turn:
            self._answer.continuation = paragraphs([self._answer.continuation, text])
        elif timing is Timing.NEXT_PROMPT:
            self._next_turn.append(text)
        else:
            self._context.append(text)

    def _report_undelivered(self, effect: RequestAction) -> None:
        self._answer.notices.append(
            f"hookit: {self._host.title} cannot carry out the {effect.action.type} Action of {effect.hook_ref} "
            f"at this {self._event}."
        )


def _for_a_terminal(text: str) -> str:
    return "\n".join(printable(line) for line in text.expandtabs().split("\n"))
