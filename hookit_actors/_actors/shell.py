"""The Shell stage."""

from collections.abc import Iterator

import attrs

from hookit_actors._actors import commands
from hookit_actors._actors.messages import ActorFinished, CommandsFinished, StageMessage
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.stage import Stage
from hookit_actors._evaluation import changes
from hookit_actors._evaluation.claude_protocol.answer import read_answer
from hookit_actors._evaluation.flow import Step
from hookit_actors._evaluation.state import Evaluation, MatchedHook
from hookit_actors._model.entries import BUILT_IN, changes_event
from hookit_actors._model.runs import Ending, TimedEnding

_MAX_FOLLOWERS = 15
_TOO_MUCH_OUTPUT = Ending(None, "error", "its output is larger than an Event may be")


class Shell(Stage):
    """Runs the current Hook's shell or consults its HookActor, makes any change it gives, and records the result."""

    step = Step.SHELL

    def handle(self, message: StageMessage, pending: PendingEvaluation) -> Evaluation | None:
        evaluation = message.evaluation
        if isinstance(message, CommandsFinished):
            for finished in message.finished:
                evaluation = _shell_ended(evaluation, finished)
            return evaluation
        if isinstance(message, ActorFinished):
            return _record(evaluation, message.finished)
        current = evaluation.turn
        if current.failure:
            return evaluation.with_result(current.failure)
        if current.hook.actor:
            self._consult(evaluation, pending, current.hook.actor)
            return None
        return self._run(evaluation, pending)

    def recover(self, message: StageMessage, cause: str) -> Evaluation:
        evaluation = message.evaluation.with_result(Ending.unstarted("error", cause))
        if isinstance(message, CommandsFinished):  # the followers have run, and no command may run twice
            for finished in message.finished[1:]:
                evaluation = _shell_ended(evaluation, finished)
        return evaluation

    def _run(self, evaluation: Evaluation, pending: PendingEvaluation) -> Evaluation | None:
        ending = commands.ending_without_process(evaluation.turn.hook.shell or "true", pending)
        if ending is None:
            hooks = [evaluation.turn, *_followers(evaluation)]
            batch = [commands.shell_command(each, evaluation.request) for each in hooks]
            ending = commands.start(self, evaluation, pending, batch)
        return _shell_ended(evaluation, TimedEnding(ending)) if ending else None

    def _consult(self, evaluation: Evaluation, pending: PendingEvaluation, actor: str) -> None:
        def done(ending: Ending, seconds: float) -> None:
            self.pipeline.tell(self.step, ActorFinished(evaluation, TimedEnding(ending, seconds)))

        current = evaluation.turn
        host = self.pipeline.hook_actors[actor]
        invocation = host.invocation(
            evaluation, pending.session, current.hook, current.invocation_id, evaluation.earlier
        )
        host.consult(pending, invocation, done)


def _followers(evaluation: Evaluation) -> Iterator[MatchedHook]:
    """The next Hooks that only run a command. Every Hook runs whatever came of the last, so these need not wait."""
    request = evaluation.request
    directory = commands.directory_of(evaluation.turn.hook, request)
    first = evaluation.finished + 1
    for follower in evaluation.matched[first : first + _MAX_FOLLOWERS]:
        hook = follower.hook
        is_plain = not (follower.failure or hook.when or hook.actor or hook.stdin or hook.shell in BUILT_IN)
        if not is_plain or commands.directory_of(hook, request) != directory:
            return
        yield follower


def _shell_ended(evaluation: Evaluation, finished: TimedEnding) -> Evaluation:
    """A passing shell's stdout is its Hook's `output`, unless a protocol says how to read it."""
    hook = evaluation.turn.hook
    ending = finished.ending
    if hook.protocol:
        return _record(evaluation, TimedEnding(read_answer(ending, evaluation), finished.seconds))
    if ending.code != 0 or hook.output is None:
        return evaluation.with_result(ending, finished.seconds)
    if ending.stdout_is_cut and changes_event(hook):
        return evaluation.with_result(_TOO_MUCH_OUTPUT, finished.seconds)
    offering = attrs.evolve(ending, offered=ending.stdout.removesuffix("\n"))
    return _record(evaluation, TimedEnding(offering, finished.seconds))


def _record(evaluation: Evaluation, finished: TimedEnding) -> Evaluation:
    if finished.ending.offered is not None and changes_event(evaluation.turn.hook):
        return changes.make(evaluation, finished.ending, finished.seconds)
    return evaluation.with_result(finished.ending, finished.seconds)
