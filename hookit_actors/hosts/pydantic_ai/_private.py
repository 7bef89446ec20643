"""The two things that the adapter must know and Pydantic AI does not make public. A test fails if either moves."""

from typing import Any

from pydantic_ai import RunContext


def can_pause(ctx: RunContext[Any]) -> bool:
    """Whether this run's output types include `DeferredToolRequests`. The agent's do not tell: a run may override."""
    submitter: Any = getattr(ctx, "_output_submitter", None)
    try:
        return bool(submitter.ctx.deps.output_schema.allows_deferred_tools)
    except AttributeError:
        return False


def answered_by(ctx: RunContext[Any]) -> str | None:
    """Who approved the current call, from `DeferredToolResults.answered_by`."""
    return getattr(ctx, "_answered_by", None)
