"""Judging the SDK's callbacks as the agents' server judges Claude Code's hook commands, whose payloads they share."""

import os
from collections.abc import Mapping
from typing import Any, cast

import anyio
import attrs
from claude_agent_sdk import HookMatcher
from claude_agent_sdk.types import HookEvent

from hookit_actors import EngineError, HookitError, Outcome, Pending, Session
from hookit_actors._model.faults import internal_error
from hookit_actors.hosts.agents._claude.host import HOST
from hookit_actors.hosts.agents._client.unanswered import FAILING_CLOSED, answer_without_server
from hookit_actors.hosts.agents._common.added_directories import AddedDirectories
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.host import AgentRequest
from hookit_actors.hosts.agents._server.agent_session import AgentSession
from hookit_actors.hosts.agents._server.judging import judge
from hookit_actors.hosts.agents._setup.command import TIMEOUT_SECONDS


def hooks_for(session: Session, *, env: Mapping[str, str] | None = None) -> dict[HookEvent, list[HookMatcher]]:
    """The `hooks` of `ClaudeAgentOptions` that put one conversation under this session's Hooks.

    Give it the options' `env` too, if that moves `HOME` or `CLAUDE_CONFIG_DIR`, where skills are looked up.
    """
    if not isinstance(session, Session):
        raise EngineError(f"hooks_for takes a Session, not {type(session).__name__}; see Engine.session")
    conversation = _Conversation(session, {**os.environ, **(env or {})})
    return {
        cast(HookEvent, native_event): [  # The SDK passes on the Events that its type does not list.
            HookMatcher(
                hooks=[conversation.on_hook],
                timeout=TIMEOUT_SECONDS,
                on_failure="block" if event in FAILING_CLOSED else None,
            )
        ]
        for native_event, event in HOST.events.items()
    }


@attrs.define(kw_only=True, eq=False)
class _HostedSession(AgentSession):
    """Its Hooks are the host's choice, wherever the agent goes."""

    session: Session

    def current(self, cwd: str | None) -> Session:
        return self.session

    def first(self) -> Session:
        return self.session


class _Waiter:
    """Waits for the Evaluations of one callback, and aborts them once the SDK has cancelled it."""

    def __init__(self) -> None:
        self._pending: Pending | None = None
        self._is_cancelled = False

    def wait_for(self, pending: Pending) -> Outcome:
        self._pending = pending
        if self._is_cancelled:
            pending.abort()
        return pending.result()

    def cancel(self) -> None:
        self._is_cancelled = True
        if self._pending:
            self._pending.abort()


class _Conversation:
    def __init__(self, session: Session, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._has_started = False
        self._session = _HostedSession(
            host=attrs.evolve(HOST, can_ask=lambda request, tool: True),  # No other agent can be calling.
            id=session.id,
            session=session,
            side_channel=HOST.side_channel(),
            added_directories=AddedDirectories(HOST.directory_records),
        )

    async def on_hook(self, payload: Any, _tool_use_id: str | None, _context: object) -> Any:
        waiter = _Waiter()
        # Judging reads files and waits for Hooks. In anyio's shared pool, 40 slow ones would stop every session.
        own_thread = anyio.CapacityLimiter(1)
        try:
            return await anyio.to_thread.run_sync(
                self._reply, payload, waiter, abandon_on_cancel=True, limiter=own_thread
            )
        except BaseException:
            waiter.cancel()
            raise

    def _reply(self, payload: Json, waiter: _Waiter) -> Json:
        event = HOST.events[payload["hook_event_name"]]
        cwd = self._session.session.cwd
        request = AgentRequest(
            event=event, payload=payload, cwd=cwd, environment=self._environment, parent_pid=os.getpid()
        )
        try:
            self._start_once(request, waiter)
            answer = judge(self._session, request, wait=waiter.wait_for)
        except Exception as error:
            cause = str(error) if isinstance(error, HookitError) else internal_error(error, "the SDK's hook")
            answer = answer_without_server(HOST.name, event, payload, cause)
        (reply,) = HOST.replies.write(event, payload, answer)
        return reply

    def _start_once(self, request: AgentRequest, waiter: _Waiter) -> None:
        """Claude Code starts its session before the SDK registers callbacks, so the first prompt stands in for that."""
        if request.event == "user_prompt" and not self._has_started:
            source = "resume" if _has_model_turns(request.payload["transcript_path"]) else "startup"
            start = request._replace(event="session_start", payload=request.payload | {"source": source})
            answer = judge(self._session, start, wait=waiter.wait_for)
            with self._session.lock:  # They go out with the answer to the prompt.
                self._session.carryover.context += answer.context
                self._session.notices += answer.notices
        if request.event in ("session_start", "user_prompt"):
            self._has_started = True


def _has_model_turns(transcript: str) -> bool:
    try:
        with open(transcript, "rb") as lines:
            return any(b'"type":"assistant"' in line for line in lines)
    except FileNotFoundError:
        return False
