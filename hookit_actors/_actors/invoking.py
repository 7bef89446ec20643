"""The Precondition and Shell stages: does this Hook apply, and what does it decide?"""

import os
from collections.abc import Callable

import attrs

from hookit_actors._actors.messages import Invoke
from hookit_actors._actors.stage import Stage, StageName
from hookit_actors._actors.tickets import Step
from hookit_actors._model.entries import BUILT_IN
from hookit_actors._model.extensions import Invocation
from hookit_actors._model.faults import logger
from hookit_actors._model.runs import ABORTED, Ending
from hookit_actors._model.text import printable
from hookit_actors._process.commands import Command
from hookit_actors._rules import environment, verdicts

_BUILT_IN_ENDINGS = {text: Ending(code) for text, code in BUILT_IN.items()}
_MISSING_PROGRAM = (126, 127)


class _Invoking(Stage[Invoke]):
    name: StageName

    def recover(self, message: Invoke, cause: str) -> None:
        self._conclude(message, Ending.unstarted("error", cause))

    def _run(self, message: Invoke, text: str, *, keep_output: bool = False) -> Ending | None:
        """The command's Ending if that is known at once. If not, this stage is told later."""
        hook, ticket, briefing = message.hook, message.round.ticket, message.briefing
        if ticket.stopped:
            return ABORTED
        if text in BUILT_IN:
            return _BUILT_IN_ENDINGS[text]
        assert briefing
        if obstacle := environment.obstacle(briefing, hook):
            return Ending.unstarted("not-started", f"could not start: {obstacle}")
        env = environment.command_environment(ticket.seat.env, briefing, hook, message.id)
        stdin = briefing.stdin if hook.stdin else None
        keep_output = keep_output or ticket.seat.trace is not None
        command = Command(environment.encode(text), os.fsencode(ticket.seat.cwd), env, hook.timeout, stdin, keep_output)
        self.pipeline.runner.commands.run(ticket, command, self._reply(message))
        return None

    def _reply(self, message: Invoke) -> Callable[[Ending, float], None]:
        return lambda ending, seconds: self.pipeline.tell(self.name, message.after(ending, seconds))

    def _conclude(self, message: Invoke, ending: Ending | None) -> None:
        """Go on to the next Hook. With no Ending, this one leaves no trace."""
        runs, trace = message.runs, message.round.ticket.seat.trace
        if ending and trace is not None:
            trace.append(Step("result", message.round.event, message.hook.ref, message.id, ending))
            ending = ending if message.hook.show_output else attrs.evolve(ending, output="")
        if ending:
            runs += (verdicts.conclude(message.hook, message.id, ending, message.seconds),)
        self.pipeline.invoke(message.round, message.matches, message.briefing, runs, message.position + 1)


class Precondition(_Invoking):
    def handle(self, message: Invoke) -> None:
        hook, seat = message.hook, message.round.ticket.seat
        ending = message.ending or self._run(message, hook.when or "true")
        if ending is None:
            return
        if seat.trace is not None:
            seat.trace.append(Step("when", message.round.event, hook.ref, message.id, ending))
        if ending.code in _MISSING_PROGRAM and hook.ref not in seat.warned:
            seat.warned |= {hook.ref}
            logger.warning(
                "%s: its precondition exited with %d, so the Hook does not apply. Is a program missing?",
                printable(hook.ref),
                ending.code,
            )
        applies = verdicts.after_precondition(ending)
        if applies is True:
            self.pipeline.tell("Shell", message.after(None))
        else:
            self._conclude(message, applies or None)


class Shell(_Invoking):
    def handle(self, message: Invoke) -> None:
        hook = message.hook
        if message.ending:
            self._conclude(message, message.ending)
        elif hook.actor:
            self._consult(message, hook.actor)
        elif ending := self._run(message, hook.shell or "true", keep_output=hook.show_output):
            self._conclude(message, ending)

    def _consult(self, message: Invoke, actor: str) -> None:
        round_, seat = message.round, message.round.ticket.seat
        invocation = Invocation(
            id=message.id,
            hook=message.hook,
            event=round_.event,
            context=round_.context,
            session_id=seat.id,
            group=seat.group,
            cwd=seat.cwd,
            earlier=tuple(run.result for run in message.runs),
        )
        self.pipeline.deciders[actor].consult(round_.ticket, invocation, self._reply(message))
