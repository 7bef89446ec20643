"""One run of an agent, in the Engine's terms. The framework adapters only connect their seams to this."""

import contextlib
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from typing import Any, Literal

import attrs

from hookit_actors import AgentEnd, AgentSettled, SessionBeforeCompact, SessionStart, TurnEnd, UserPrompt
from hookit_actors.hosts._frameworks import effects
from hookit_actors.hosts._frameworks.calls import PausedCall
from hookit_actors.hosts._frameworks.evaluator import Evaluator
from hookit_actors.hosts._frameworks.judge import ToolJudge
from hookit_actors.hosts._frameworks.sessions import Pause, memory_of
from hookit_actors.hosts._tools import Tools


class Guard:
    """Follows a run from its start through its turns to its end. `judge` is for the tool calls in between."""

    def __init__(self, evaluator: Evaluator, tools: Tools) -> None:
        self.evaluator = evaluator
        self.tools = tools
        self.judge = ToolJudge(evaluator, tools)
        self.turns = 0  # begun so far
        self.in_turn = False
        self._ended = False
        self._settled = False
        self._started_session = False

    @property
    def interruption(self) -> str | None:
        return self.evaluator.interruption

    def has_hooks_for(self, event: str) -> bool:
        return any(hook.event == event for hook in self.evaluator.session.hooks)

    def set_model(self, model: str | None, provider: str | None = None) -> None:
        self.evaluator.context = attrs.evolve(self.evaluator.context, model=model, provider=provider)

    def warn_of_gaps(self, schemas: Mapping[str, Mapping[str, Any]]) -> None:
        session = self.evaluator.session
        self.tools.warn_of_gaps(session.id, session.hooks, schemas)

    # The next four send their Event only if a Hook is for it, so that prompts do not reach Observers unasked.

    async def start(self, *, has_history: bool) -> None:
        """A run begins. That starts the session if the conversation is new, or if it is this session's first run."""
        if not self.has_hooks_for(SessionStart.name):
            return
        memory = memory_of(self.evaluator.session)
        if has_history and memory.started:
            return
        memory.started = True
        self._started_session = True
        await self.evaluator.evaluate(SessionStart("resume" if has_history else "new"))

    async def blocks_prompt(self, prompt: str) -> str | None:
        """The reason, if the model must not read the prompt."""
        if not self.has_hooks_for(UserPrompt.name):
            return None
        outcome = await self.evaluator.evaluate(UserPrompt(prompt))
        return outcome.plan().reason

    async def cancels_compaction(self, reason: Literal["manual", "auto"]) -> str | None:
        """The reason, if the history must not be compacted."""
        if not self.has_hooks_for(SessionBeforeCompact.name):
            return None
        outcome = await self.evaluator.evaluate(SessionBeforeCompact(reason))
        return outcome.plan().reason

    async def compacted(self) -> None:
        if self.has_hooks_for(SessionStart.name):
            await self.evaluator.evaluate(SessionStart("compact"))

    def begin_turn(self) -> None:
        self.turns += 1
        self.in_turn = True
        self._ended = False

    async def before_request(self) -> list[str]:
        """The model is about to be asked. Returns the messages to add to the request."""
        await self._end_turn()
        return self._take_texts(effects.joins_next_request)

    async def at_end(self, *, can_go_on: bool = True) -> list[str]:
        """The agent has answered. Returns messages if it must go on instead."""
        held = self.evaluator.held
        await self._end_turn()
        if can_go_on and held.find(effects.starts_turn) and not self.interruption:
            return self._take_texts(effects.is_for_this_run)
        await self._end(aborted=bool(self.interruption))
        if can_go_on and held.find(effects.starts_turn):
            return self._take_texts(effects.is_for_this_run)
        return []

    def pause(self, calls: Mapping[str, Sequence[PausedCall]]) -> None:
        """The run stops for these calls, by their ids. The context that the model has not read waits with them."""
        memory = memory_of(self.evaluator.session)
        for call_id, parts in calls.items():
            context = self.evaluator.held.take(effects.is_context)
            memory.keep(call_id, Pause(calls=tuple(parts), context=tuple(context)))

    def resume(self, call_ids: Iterable[str]) -> dict[str, Sequence[PausedCall]]:
        """Take back what `pause` kept. There is nothing if another session or process ran up to the pause."""
        memory = memory_of(self.evaluator.session)
        pauses = {call_id: memory.take(call_id) for call_id in call_ids}
        for pause in pauses.values():
            self.evaluator.held.outcomes.extend(pause.context)
        return {call_id: pause.calls for call_id, pause in pauses.items()}

    async def settle(self) -> None:
        """The run is over, with an answer or without."""
        if not self._settled:
            self._settled = True
            if not self._ended:
                await self._end(aborted=True)  # runs no Hook, and the next run's corrective turns start afresh
            await self.evaluator.evaluate(AgentSettled())
        await self.evaluator.release()

    async def never_began(self) -> None:
        """The prompt was blocked, so there is no run to end or to settle."""
        self._settled = True
        self.evaluator.held.take(effects.is_context)
        if self._started_session:
            # The model has not read the context from the start, so the next run must fetch it again.
            memory_of(self.evaluator.session).started = False
        await self.evaluator.release()

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """A run that fails settles too. One that is cancelled starts no more Hooks."""
        try:
            yield
        except Exception:
            await self.settle()
            raise
        finally:
            await self.evaluator.release()

    async def _end_turn(self) -> None:
        if self.in_turn:
            self.in_turn = False
            await self.evaluator.evaluate(TurnEnd(self.turns - 1), aborted=bool(self.interruption))

    async def _end(self, *, aborted: bool) -> None:
        self._ended = True
        await self.evaluator.evaluate(AgentEnd(), aborted=aborted)

    def _take_texts(self, wanted: effects.EffectTest) -> list[str]:
        return [] if self.interruption else self.evaluator.held.take_texts(wanted)
