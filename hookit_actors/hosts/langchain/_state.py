"""A run's Guard between the nodes of its graph. It is kept in the graph's state, so that a checkpoint has it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentState
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import ToolMessage
from langgraph.types import Command

from hookit_actors import Outcome
from hookit_actors.hosts._frameworks.guard import Guard

Update = dict[str, Any]


def _reduce(stored: Update, update: Update) -> Update:
    """Tool calls, which run side by side, add to what is held. The middleware's own nodes replace it all."""
    if "turns" in update:
        return update
    return {**stored, "held": [*stored.get("held", ()), *update["held"]]}


class State(AgentState[Any]):
    hookit: NotRequired[Annotated[dict[str, Any], PrivateStateAttr, _reduce]]


def restore(guard: Guard, state: Mapping[str, Any]) -> None:
    stored = state.get("hookit", {})
    guard.turns = stored.get("turns", 0)
    guard.in_turn = stored.get("in_turn", False)
    guard.evaluator.held.outcomes = [Outcome.from_dict(outcome) for outcome in stored.get("held", ())]


def save(guard: Guard) -> Update:
    held = [outcome.to_dict() for outcome in guard.evaluator.held.outcomes]
    return {"hookit": {"turns": guard.turns, "in_turn": guard.in_turn, "held": held}}


def attach_held_effects(guard: Guard, results: list[Any]) -> list[Any]:
    """Move a tool call's held Effects into its results, and so into the state, unless the tool leaves this graph."""
    leaves_graph = any(isinstance(result, Command) and result.graph for result in results)
    if leaves_graph or not guard.evaluator.held.outcomes:
        return results
    update = {"hookit": {"held": [outcome.to_dict() for outcome in guard.evaluator.held.take()]}}
    # One result stays one, since other middleware seldom expects a list.
    *others, last = results
    if isinstance(last, ToolMessage):
        return [*others, Command(update={"messages": [last], **update})]
    if isinstance(last.update, dict):
        return [*others, replace(last, update={**last.update, **update})]
    return [*results, Command(update=update)]
