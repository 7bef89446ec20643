"""The order of things. Every stage sends its Evaluation where `next_step` says, and nothing else knows the order."""

import enum

from hookit_actors._evaluation.state import Evaluation, MatchedHook
from hookit_actors._model.entries import runs_commands
from hookit_actors._model.events import weight
from hookit_actors._model.kinds import KINDS

# Each Invocation takes time from the stages that all sessions share.
_MAX_DATA_ONLY_COST = 2000
TOO_MANY_APPLY = f"more than {_MAX_DATA_ONLY_COST:,} Invocations could follow from it, which is this session's limit"
_LIGHT_EVENT = 100_000  # at most about half a millisecond to write as JSON, which any stage may spend


class Step(enum.StrEnum):
    """The stage that has an Evaluation next, by its name."""

    FILTER = "Filter"
    MATCHER = "Matcher"
    ENCODER = "Encoder"
    PRECONDITION = "Precondition"
    SHELL = "Shell"
    REDACTOR = "Redactor"
    AGGREGATOR = "Aggregator"
    REACTION = "Reaction"
    ANSWER = "Answer"  # no stage: the caller gets the Outcome
    REFUSE = "Refuse"  # no stage: the Evaluation is past its limit, and fails closed


def next_step(evaluation: Evaluation) -> Step:
    """A stage with nothing to do is skipped."""
    if evaluation.cost > _MAX_DATA_ONLY_COST:
        return Step.REFUSE

    # The Hooks of this Round: a Phase at a time, and within it one Hook at a time.
    if evaluation.current is not None:
        return _next_for_hook(evaluation, evaluation.current)
    if evaluation.examined < len(evaluation.candidates):
        return Step.FILTER
    if evaluation.undecided:
        return Step.MATCHER
    if evaluation.phases_begun < len(evaluation.phases):
        return Step.FILTER
    if evaluation.uncleaned:
        return Step.REDACTOR

    # The freeze. An `agent_end` that no Hook judged still counts, since it starts the corrective turns afresh.
    if evaluation.verdict is None:
        has_anything_to_freeze = evaluation.runs or KINDS[evaluation.event.name].corrects
        return Step.AGGREGATOR if has_anything_to_freeze else Step.ANSWER

    # One more Round for each result.
    if evaluation.request.hooks.reacts and len(evaluation.reactions) < len(evaluation.verdict.runs):
        return Step.REACTION
    return Step.ANSWER


def _next_for_hook(evaluation: Evaluation, current: MatchedHook) -> Step:
    hook = current.hook
    if evaluation.command_input is None and _needs_encoder(evaluation, current):
        return Step.ENCODER
    if current.failure:
        return Step.SHELL  # which only records it
    if hook.when and not current.precondition_held:
        return Step.PRECONDITION
    return Step.REDACTOR if hook.redact else Step.SHELL


def _needs_encoder(evaluation: Evaluation, current: MatchedHook) -> bool:
    if evaluation.request.logs_environment:
        return True
    return weight(evaluation.event) > _LIGHT_EVENT and runs_commands(current.hook)
