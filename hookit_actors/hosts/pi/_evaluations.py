"""Evaluating Pi's events, and telling the extension what to do about each."""

import functools
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import attrs

from hookit_actors import (
    AddContext,
    Catalog,
    Effect,
    Engine,
    Event,
    EventError,
    Outcome,
    Pending,
    Session,
    ToolCall,
    ToolResult,
    UserPrompt,
)
from hookit_actors._catalog.files import agent_directory
from hookit_actors._engine.inspection import known_secrets
from hookit_actors._evaluation.redaction import Redaction, RedactTask
from hookit_actors._model.codec import converter
from hookit_actors.hosts._core.allowances import AllowanceStore, local_user
from hookit_actors.hosts._core.allowing import Attempt, PromptReply, SessionAllowances
from hookit_actors.hosts._core.engine import STATE_FILE
from hookit_actors.hosts._core.self_approval import SELF_APPROVAL, approves_itself
from hookit_actors.hosts._core.timing import Timing, moment_of, timing_of
from hookit_actors.hosts.pi._events import labels, read_event
from hookit_actors.hosts.pi._questions import describe
from hookit_actors.hosts.pi._session import PiSession

_NOTHING_ELSE = {"context": (), "effects": (), "rows": ()}
_DELIVER_AS = {Timing.STEER: "steer", Timing.FOLLOW_UP: "followUp", Timing.NEXT_PROMPT: "nextTurn"}


class Evaluations:
    """The requests that run Hooks. The extension gives each a `key`, by which it can abort it."""

    def __init__(self, engine: Engine, pi: PiSession) -> None:
        self._engine = engine
        self._pi = pi
        self._pending: dict[int, Pending] = {}
        self._allowance_store = AllowanceStore(agent_directory() / STATE_FILE)
        self._redacting: Session | None = None
        self._redact_patterns = functools.cache(self._find_redact_patterns)

    def hooks_changed(self) -> None:
        self._redact_patterns.cache_clear()

    def evaluate(self, *, key: int, event: dict[str, Any], context: dict[str, Any], can_ask: bool) -> object:
        native = read_event(event)
        session = self._pi.session
        had_patterns = native.name == ToolResult.name and bool(self._redact_patterns())
        allowances = SessionAllowances(self._allowance_store, session.project, f"pi:{context.get('sessionId')}")
        context = {**context, "host": "pi"}
        attempt = None
        if isinstance(native, ToolCall):
            if approves_itself(native):
                return {"labels": labels(event), "step": "refuse", "reason": SELF_APPROVAL, **_NOTHING_ELSE}
            attempt = Attempt(allowances, session, [native], cwd=None, has_dialog=can_ask)
            context["allowedHooks"] = attempt.allowed_hooks
        pending = self._pi.guarded.submit(native, context)

        def make_reply(outcome: Outcome) -> object:
            # The Hooks may have learnt of a secret just now.
            checks_details = had_patterns or (native.name == ToolResult.name and bool(known_secrets(session)))
            reply = _instructions(native, outcome, can_ask)
            reply.update(labels=labels(event), checkDetails=checks_details)
            if attempt and reply["step"] == "refuse":
                reply["reason"] = attempt.record_refusal([outcome], reply["reason"])
            elif attempt and reply["step"] == "proceed":
                attempt.record_pass([outcome])
            elif isinstance(native, UserPrompt) and outcome.passed and event.get("source") != "extension":
                by = local_user() if context.get("mode") == "tui" else None  # Over RPC the person may be anyone.
                _add_prompt_reply(reply, allowances.read_prompt(native.prompt, by=by))
            return reply

        return self._when_done(key, pending, make_reply)

    def is_clean(self, *, key: int, text: str) -> Future[object] | bool:
        """Whether a text that Pi would store beside a result has no known secret, and no `redact` pattern."""
        secrets = known_secrets(self._pi.session)
        if RedactTask((), Redaction(text), secrets).run().text is not None:
            return False
        if not self._redact_patterns():
            return bool(secrets)  # With neither, the Hooks were switched off after they had judged the result.
        # In a session of its own, so that no other Hook runs, and a slow pattern has the engine's time limit.
        hook = {"description": "", "event": "tool_result", "redact": self._redact_patterns(), "default": True}
        catalog = Catalog.from_dict({"local": {"details": hook}})
        if self._redacting is None:
            self._redacting = self._engine.session(catalog, id=f"{self._pi.session.id}/details")
        else:
            self._redacting.reload(catalog)
        pending = self._redacting.submit(ToolResult("details", {}, text))
        return self._when_done(key, pending, lambda outcome: outcome.passed)

    def abort(self, *, key: int) -> None:
        if pending := self._pending.get(key):
            pending.abort()

    def record_answer(self, *, event: dict[str, Any], approved: bool, by: str | None = None) -> None:
        call = read_event(event)
        if not isinstance(call, ToolCall):
            raise EventError(f"nobody is asked about a {call.name}")
        self._pi.session.record_answer(call, approved=approved, by=by)

    def _when_done(self, key: int, pending: Pending, make_reply: Callable[[Outcome], object]) -> Future[object]:
        reply: Future[object] = Future()

        def finish(outcome: Outcome) -> None:
            self._pending.pop(key, None)
            try:
                reply.set_result(make_reply(outcome))
            except Exception as error:  # Pi would wait for ever.
                reply.set_exception(error)

        self._pending[key] = pending
        pending.add_done_callback(finish)
        return reply

    def _find_redact_patterns(self) -> list[str]:
        return list(dict.fromkeys(pattern for hook in self._pi.session.hooks for pattern in hook.redact))


def _instructions(event: Event, outcome: Outcome, can_ask: bool) -> dict[str, Any]:
    """The Plan, with the Effects that it leaves to the host and the rows for the Execution Report."""
    plan = outcome.plan(can_ask=can_ask, can_rewrite=True)
    written = outcome.to_dict()
    instructions = {
        "step": plan.step,
        "reason": plan.reason,
        "input": plan.input,
        "result": plan.result and converter.unstructure(plan.result),
        "context": plan.context,
        "effects": [
            as_json | {"sendOptions": _send_options(effect, event)}
            for effect, as_json in zip(outcome.effects, written["effects"], strict=True)
            if not isinstance(effect, AddContext)
        ],
        "rows": written["evaluationReport"]["rows"] if outcome.report else [],
    }
    if isinstance(event, ToolCall) and plan.input is not None:
        event = attrs.evolve(event, input=plan.input)
        instructions["notice"] = "\n".join(["Hooks have changed this call to:", *describe(event)])
    if plan.step == "ask":
        instructions["question"] = {"question": plan.reason, "details": describe(event)}
    return instructions


def _add_prompt_reply(instructions: dict[str, Any], reply: PromptReply) -> None:
    if reply.refusal:
        instructions.update(step="refuse", reason=reply.refusal)
    elif reply.context:
        instructions["context"] += (reply.context,)
        instructions["effects"].append({"type": "present", "message": reply.notice, "severity": "info"})


def _send_options(effect: Effect, event: Event) -> dict[str, Any] | None:
    """Return an Effect's Timing as the options of Pi's `sendMessage`, or None if it is not for the model."""
    timing = timing_of(effect, moment_of(event.name))
    if timing is None:
        return None
    if timing is Timing.NEXT_REQUEST:
        return {"triggerTurn": False}
    options: dict[str, Any] = {"deliverAs": _DELIVER_AS[timing]}
    # Pi may be idle by the time of delivery. Without `triggerTurn` it takes another turn only if it is still busy.
    if timing.starts_turn and timing is timing_of(effect, "idle"):
        options["triggerTurn"] = True
    return options
