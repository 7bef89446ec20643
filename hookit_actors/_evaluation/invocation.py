"""What a HookActor is given, and what the engine makes of its Decision."""

from hookit_actors._evaluation.state import Evaluation
from hookit_actors._model.entries import Hook
from hookit_actors._model.extensions import Decision, Invocation, ReadOperations
from hookit_actors._model.outcomes import HookResult
from hookit_actors._model.runs import PASSED, Ending


def invocation_of(
    evaluation: Evaluation,
    hook: Hook,
    id: str,
    earlier: tuple[HookResult, ...] = (),
    read_operations: ReadOperations | None = None,
) -> Invocation:
    session = evaluation.request.session
    return Invocation(
        id=id,
        hook=hook,
        event=evaluation.event,
        context=evaluation.request.context,
        session_id=session.id,
        group=session.group,
        cwd=session.cwd,
        earlier=earlier,
        _read_operations=read_operations,
    )


def ending_of(decision: Decision, hook: Hook, actor_name: str) -> Ending:
    if not decision.passed:
        return Ending(decision.code, detail=decision.reason or f"{actor_name} failed it with code {decision.code}")
    given = {"context": decision.context, "input": decision.input, "result": decision.result}
    for output, value in given.items():
        # Dropping it in silence would let a call or a result through that the actor meant to change.
        if value is not None and output != hook.output:
            return Ending(None, "error", f'{actor_name} gave {output}, but the Hook lacks "output": "{output}"')
    return Ending(0, offered=given[hook.output]) if hook.output else PASSED
