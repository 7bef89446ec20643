"""The Precondition and Shell stages: does this Hook apply, and what does it decide?"""

import os
from collections.abc import Iterable
from itertools import takewhile

import attrs

from hookit_actors._actors.messages import Invoke, Match
from hookit_actors._actors.stage import Stage, StageName
from hookit_actors._actors.tickets import Step
from hookit_actors._model.entries import BUILT_IN, Hook
from hookit_actors._model.extensions import Invocation
from hookit_actors._model.faults import logger
from hookit_actors._model.runs import ABORTED, Ending, new_invocation_id
from hookit_actors._model.text import printable
from hookit_actors._process.batches import Batch, Command, Endings
from hookit_actors._rules import environment, verdicts

_BUILT_IN_ENDINGS = {text: Ending(code) for text, code in BUILT_IN.items()}
_MISSING_PROGRAM = (126, 127)
_MAX_FOLLOWERS = 15


def _only_runs_a_command(match: Match) -> bool:
    hook, failure = match
    return not (failure or hook.when or hook.actor or hook.stdin or hook.shell in BUILT_IN)


class _Invoking(Stage[Invoke]):
    name: StageName

    def recover(self, message: Invoke, cause: str) -> None:
        self._conclude(message, Ending.unstarted("error", cause))

    def _run(
        self, message: Invoke, text: str, *, keep_output: bool = False, followers: Iterable[Hook] = ()
    ) -> Ending | None:
        """The command's Ending if that is known at once. If not, this stage is told later."""
        hook, ticket, briefing = message.hook, message.round.ticket, message.briefing
        if ticket.stopped:
            return ABORTED
        if text in BUILT_IN:
            return _BUILT_IN_ENDINGS[text]
        assert briefing
        if obstacle := environment.obstacle(briefing, hook):
            return Ending.unstarted("not-started", f"could not start: {obstacle}")
        seat = ticket.seat

        def command(hook: Hook, text: str, id_: str, keep_output: bool) -> Command:
            variables, keep_output = environment.invocation_variables(hook, id_), keep_output or seat.trace is not None
            return Command(environment.encode(text), variables, hook.timeout, hook.stdin, keep_output)

        ids, commands = [], [command(hook, text, message.id, keep_output)]
        for follower in () if briefing.uncarried else followers:
            ids.append(new_invocation_id())
            commands.append(command(follower, follower.shell or "true", ids[-1], follower.show_output))

        def reply(endings: Endings) -> None:
            others = tuple([(id_, *ending) for id_, ending in zip(ids, endings[1:], strict=False)])
            self.pipeline.tell(self.name, message.after(*endings[0], others))

        batch = Batch(os.fsencode(seat.cwd), {**seat.env, **briefing.variables}, briefing.stdin, commands)
        self.pipeline.runner.commands.run(ticket, batch, reply)
        return None

    def _conclude(self, message: Invoke, ending: Ending | None) -> None:
        """Go on to the next Hook. With no Ending, this one leaves no trace."""
        runs, position, trace = message.runs, message.position, message.round.ticket.seat.trace
        for id_, end, seconds in ((message.id, ending, message.seconds), *message.followers):
            hook, position = message.matches[position][0], position + 1
            if end and trace is not None:
                trace.append(Step("result", message.round.event, hook.ref, id_, end))
                end = end if hook.show_output else attrs.evolve(end, output="")
            if end:
                runs += (verdicts.conclude(hook, id_, end, seconds),)
        self.pipeline.invoke(message.round, message.matches, message.briefing, runs, position)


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
        else:
            # Every Hook runs whatever came of the last, so the next ones' commands need not wait for us.
            later = message.matches[message.position + 1 : message.position + 1 + _MAX_FOLLOWERS]
            followers = (follower for follower, _ in takewhile(_only_runs_a_command, later))
            if ending := self._run(message, hook.shell or "true", keep_output=hook.show_output, followers=followers):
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
        self.pipeline.deciders[actor].consult(
            round_.ticket,
            invocation,
            lambda ending, seconds: self.pipeline.tell("Shell", message.after(ending, seconds)),
        )
