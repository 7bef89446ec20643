"""The middleware's own nodes: the start of a run, the start of each turn, and the end."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, RemoveMessage, ToolMessage

from hookit_actors.hosts._frameworks.guard import Guard
from hookit_actors.hosts.langchain._state import Update

# LangChain's middleware says under this key where a message that it made comes from.
_SOURCE = "lc_source"
_FROM_HOOK = "hookit"
_BLOCKED_PROMPT = "hookit-blocked-prompt"
_SUMMARY = "summarization"
_SUMMARY_SEEN = "hookit_seen"


async def start(guard: Guard, messages: Sequence[AnyMessage]) -> Update:
    await guard.evaluator.release()  # left by a run of this thread that failed
    guard.turns = 0
    guard.in_turn = False
    has_history = any(isinstance(each, AIMessage) and _source(each) != _BLOCKED_PROMPT for each in messages)
    await guard.start(has_history=has_history)
    removals = []
    reasons = []
    for prompt in _prompts(messages):
        if reason := await guard.blocks_prompt(prompt.text):
            assert prompt.id is not None
            removals.append(RemoveMessage(prompt.id))
            reasons.append(reason)
    if not reasons:
        return {}
    await guard.never_began()
    # An exception would leave the prompt in the thread's checkpoint, for the model to read at the next run.
    answer = AIMessage("\n".join(reasons), additional_kwargs={_SOURCE: _BLOCKED_PROMPT})
    return {"jump_to": "end", "messages": [*removals, answer]}


async def next_turn(guard: Guard, messages: Sequence[AnyMessage]) -> Update:
    summaries = await _note_summaries(guard, messages)
    texts = await guard.before_request()
    if guard.interruption:
        return {"jump_to": "end", "messages": [AIMessage(guard.interruption)]}
    guard.begin_turn()
    added = [*summaries, *_from_hooks(texts)]
    return {"messages": added} if added else {}


async def end(guard: Guard, messages: Sequence[AnyMessage]) -> Update:
    if guard.turns == 0 and any(_source(message) == _BLOCKED_PROMPT for message in messages[-1:]):
        return {}
    if texts := await guard.at_end():
        return {"jump_to": "model", "messages": _from_hooks(texts)}
    await guard.settle()
    return {}


async def _note_summaries(guard: Guard, messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """Start the session again if the history has been summarized. Returns the summaries, marked as seen."""
    summaries = [each for each in messages if _source(each) == _SUMMARY and _SUMMARY_SEEN not in each.additional_kwargs]
    if not summaries or not guard.has_hooks_for("session_start"):
        return []
    await guard.compacted()
    return [
        summary.model_copy(update={"additional_kwargs": {**summary.additional_kwargs, _SUMMARY_SEEN: True}})
        for summary in summaries
    ]


def _prompts(messages: Sequence[AnyMessage]) -> list[HumanMessage]:
    """The user's messages that nothing has answered yet."""
    prompts: list[HumanMessage] = []
    for message in messages:
        if isinstance(message, AIMessage | ToolMessage):
            prompts = []
        elif isinstance(message, HumanMessage) and _source(message) not in (_FROM_HOOK, _SUMMARY):
            prompts.append(message)
    return prompts


def _from_hooks(texts: list[str]) -> list[HumanMessage]:
    return [HumanMessage(text, additional_kwargs={_SOURCE: _FROM_HOOK}) for text in texts]


def _source(message: AnyMessage) -> object:
    return message.additional_kwargs.get(_SOURCE)
