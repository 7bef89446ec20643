"""What Precondition and Shell share: turning a Hook's `when` or `shell` into a command, and having it run."""

import os

from hookit_actors._actors.messages import CommandsFinished
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.stage import Stage
from hookit_actors._evaluation import command_input as command_inputs
from hookit_actors._evaluation.claude_protocol.stdin import claude_payload
from hookit_actors._evaluation.command_input import Encoding, encode
from hookit_actors._evaluation.scope import project_of
from hookit_actors._evaluation.state import Evaluation, MatchedHook, Request
from hookit_actors._evaluation.texts import OUTPUT_CHARACTERS
from hookit_actors._model.claude_names import PROJECT_VARIABLE
from hookit_actors._model.entries import BUILT_IN, Hook, own_project
from hookit_actors._model.jsonvalue import MAX_BYTES
from hookit_actors._model.runs import ABORTED, Ending, TimedEnding
from hookit_actors._model.scripts import with_scripts
from hookit_actors._process.batches import Batch, Command

_BUILT_IN_ENDINGS = {text: Ending(code) for text, code in BUILT_IN.items()}
_SHOWN_OUTPUT_BYTES = 4 * OUTPUT_CHARACTERS + 4
_CLEANED_BYTES = 2**20  # a text is redacted whole before it is cut, so more of it is kept
_STDOUT_BYTES = {None: 0, "context": _CLEANED_BYTES, "input": MAX_BYTES, "result": MAX_BYTES}


def start_encoding(evaluation: Evaluation) -> Encoding:
    """Begin to write what this Phase's commands are told."""
    request = evaluation.request
    session = request.session
    hooks = [each.hook for each in evaluation.matched]
    has_protocol = any(hook.protocol for hook in hooks)
    return command_inputs.start_encoding(
        evaluation.event,
        request.context,
        session_id=session.id if session.has_given_id else None,
        cwd=session.cwd,
        hooks=hooks,
        whole=request.logs_environment,
        protocol_payload=claude_payload(evaluation.event, request) if has_protocol else None,
    )


def directory_of(hook: Hook, request: Request) -> str:
    """A project file's commands run in its project, as git's hooks do."""
    return own_project(hook) or request.session.cwd


def ending_without_process(text: str, pending: PendingEvaluation) -> Ending | None:
    """How the command ends, if it need not be started to tell."""
    return ABORTED if pending.stopped else _BUILT_IN_ENDINGS.get(text)


def when_command(matched: MatchedHook, request: Request) -> Command:
    output_limit = _SHOWN_OUTPUT_BYTES if request.is_traced else 0
    return _command(matched.hook.when or "true", matched, request, output_limit=output_limit, is_precondition=True)


def shell_command(matched: MatchedHook, request: Request) -> Command:
    hook = matched.hook
    output_limit = 0
    if hook.show_output and request.cleans_output_of(hook):
        output_limit = _CLEANED_BYTES
    elif hook.show_output or request.is_traced:
        output_limit = _SHOWN_OUTPUT_BYTES
    stdout_limit = _STDOUT_BYTES[hook.output or ("context" if hook.protocol else None)]
    return _command(hook.shell or "true", matched, request, output_limit=output_limit, stdout_limit=stdout_limit)


def start(stage: Stage, evaluation: Evaluation, pending: PendingEvaluation, commands: list[Command]) -> Ending | None:
    """Have the current Hook's command run, and then the others as far as they can follow it.

    The stage is told CommandsFinished. If the command cannot start, its Ending is returned instead.
    """
    session = evaluation.request.session
    hook = evaluation.turn.hook
    command_input = evaluation.command_input or command_inputs.finish(start_encoding(evaluation))
    if obstacle := command_inputs.obstacle(command_input, hook, session.depth):
        return Ending.unstarted("not-started", f"could not start: {obstacle}")
    batch = Batch(
        cwd=os.fsencode(directory_of(hook, evaluation.request)),
        env=session.env | command_input.variables,
        stdin=command_input.protocol_stdin if hook.protocol else command_input.stdin,
        commands=commands[:1] if command_input.uncarried else commands,
        prefix=session.command_prefix,
    )
    waiting = evaluation._replace(command_input=command_input)

    def done(finished: tuple[TimedEnding, ...]) -> None:
        stage.pipeline.tell(stage.step, CommandsFinished(waiting, finished))

    stage.pipeline.runner.commands.run(pending, batch, done)
    return None


def _command(
    text: str,
    matched: MatchedHook,
    request: Request,
    *,
    output_limit: int,
    stdout_limit: int = 0,
    is_precondition: bool = False,
) -> Command:
    hook = matched.hook
    env = command_inputs.invocation_variables(hook, matched.invocation_id, request.session.depth)
    if hook.protocol:
        env[PROJECT_VARIABLE.encode()] = os.fsencode(project_of(hook, request))
    return Command(
        text=encode(with_scripts(text, hook.scripts)),
        env=env,
        timeout=hook.timeout,
        has_stdin=hook.stdin,
        output_limit=output_limit,
        stdout_limit=stdout_limit,
        arguments=tuple(map(encode, matched.paths)),
        output_is_stderr=hook.protocol is not None,
        is_precondition=is_precondition,
    )
