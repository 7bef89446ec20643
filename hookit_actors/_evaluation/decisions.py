"""What the engine makes of a HookActor's Decision."""

from hookit_actors._model.entries import Hook
from hookit_actors._model.extensions import Decision
from hookit_actors._model.runs import Ending


def ending_of(decision: Decision, hook: Hook, actor_name: str) -> Ending:
    if not decision.passed:
        reason = decision.reason or f"{actor_name} failed it with code {decision.code}"
        return Ending(decision.code, detail=reason, notice=decision.notice)
    given = {"context": decision.context, "input": decision.input, "result": decision.result}
    for output, value in given.items():
        # Dropping it in silence would let a call or a result through that the actor meant to change.
        if value is not None and output != hook.output:
            return Ending(None, "error", f'{actor_name} gave {output}, but the Hook lacks "output": "{output}"')
    return Ending(0, offered=given[hook.output] if hook.output else None, notice=decision.notice)
