"""The Precondition stage."""

from hookit_actors._actors import commands
from hookit_actors._actors.messages import CommandsFinished, StageMessage
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.session_state import SessionState
from hookit_actors._actors.stage import Stage
from hookit_actors._evaluation.flow import Step
from hookit_actors._evaluation.state import Evaluation
from hookit_actors._model.entries import Hook
from hookit_actors._model.faults import logger
from hookit_actors._model.runs import Ending, TimedEnding
from hookit_actors._model.text import printable
from hookit_actors._process.preconditions import CANNOT_RUN_CODES


class Precondition(Stage):
    """Runs the current Hook's `when`, to learn whether the Hook applies."""

    step = Step.PRECONDITION

    def handle(self, message: StageMessage, pending: PendingEvaluation) -> Evaluation | None:
        evaluation = message.evaluation
        if isinstance(message, CommandsFinished):
            return self._conclude(evaluation, pending, message.finished[0])
        ending = commands.ending_without_process(evaluation.turn.hook.when or "true", pending)
        if ending is None:
            command = commands.when_command(evaluation.turn, evaluation.request)
            ending = commands.start(self, evaluation, pending, [command])
        return self._conclude(evaluation, pending, TimedEnding(ending)) if ending else None

    def recover(self, message: StageMessage, cause: str) -> Evaluation:
        return message.evaluation.with_result(Ending.unstarted("error", cause))

    def _conclude(self, evaluation: Evaluation, pending: PendingEvaluation, finished: TimedEnding) -> Evaluation:
        ending = finished.ending
        evaluation = evaluation.traced("when", ending)
        if ending.code == 0:
            return evaluation.with_precondition_held(finished.seconds)
        if ending.code is None:  # no answer is not a no
            failure = Ending.unstarted(ending.cause or "error", f"its precondition {ending.detail}")
            return evaluation.with_result(failure, finished.seconds)
        if ending.code in CANNOT_RUN_CODES and evaluation.request.session.command_prefix:
            # The Hook's author cannot know what a sandbox leaves out, so that must not switch a guard off.
            detail = f"its precondition exited with {ending.code}: a program is missing behind the command prefix"
            return evaluation.with_result(Ending.unstarted("not-started", detail), finished.seconds)
        if ending.code in CANNOT_RUN_CODES:
            _warn_once(evaluation.turn.hook, ending.code, pending.session)
        pending.charge(evaluation.turn.hook, finished.seconds)
        return evaluation.without_result()


def _warn_once(hook: Hook, code: int, session: SessionState) -> None:
    if hook.ref not in session.warned:
        session.warned |= {hook.ref}
        message = "%s: its precondition exited with %d, so the Hook does not apply. Is a program missing?"
        logger.warning(message, printable(hook.ref), code, extra={"session_id": session.info.id})
