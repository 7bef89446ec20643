"""What the history keeps of an Evaluation.

It keeps no tool's result, and no Hook's output or reason, since those may quote one.
"""

import hashlib
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from hookit_actors import (
    ActionRow,
    Answer,
    Event,
    EventError,
    HookResult,
    HookRow,
    Outcome,
    Present,
    Record,
    ToolCall,
    ToolResult,
)
from hookit_actors.stock._cleaning import WITHHELD, SecretCleaner, storable

STOPS = ("block", "patch", "cancel", "report")
"""The outcomes of a failure that counts. The others are `ask`, `allow`, `change`, `warn`, `log` and `pass`."""

_LARGEST_CODE = 2**63 - 1  # SQLite's limit. A HookActor may give any integer.


class HookEntry(NamedTuple):
    """What came of one Hook."""

    ref: str
    outcome: str
    code: int | None  # None if it could not answer, and for a reactive Hook
    cause: str | None
    duration_ms: float
    action: str | None  # the type of the Action that it asked for
    reacts_to: str | None


class Entry(NamedTuple):
    """One Evaluation. Times are seconds since the epoch."""

    time: float  # when it ended
    session: str
    group: str | None
    agent: str | None
    project: str
    project_key: str
    cwd: str
    event: str
    tool_name: str | None
    tool_call_id: str | None
    input: dict[str, Any]  # the tool's, or else the Event's own fields
    changed_input: dict[str, Any] | None
    outcome: str
    fault: str | None  # why the Engine failed it closed, if no Hook did
    duration_ms: float
    hooks: tuple[HookEntry, ...]
    approved: bool | None = None  # None unless a person has answered
    answered_by: str | None = None
    answered_at: float | None = None


class AnswerEntry(NamedTuple):
    """A person's Answer, and what tells the call that it is about."""

    session: str
    tool_name: str
    tool_call_id: str | None
    input: dict[str, Any]
    approved: bool
    answered_by: str | None
    answered_at: float


def project_key(project: str | os.PathLike[str]) -> str:
    """Finds a project's entries even if its path was redacted or withheld."""
    return hashlib.sha256(os.fsencode(os.path.realpath(project))).hexdigest()[:16]


def entry_of(record: Record, cleaner: SecretCleaner) -> Entry:
    event = record.event
    outcome = record.outcome
    call = event if isinstance(event, ToolCall | ToolResult) else None
    tool_name = call.tool_name if call else ""
    changed_input = outcome.native.input
    hooks = (*_originating_hooks(outcome), *_reactive_hooks(outcome))
    cwd = record.cwd or os.getcwd()  # Only a Record that no Engine made has none.
    project = record.project or cwd
    return Entry(
        time=record.started_at + record.duration,
        session=cleaner.text(record.session_id),
        group=cleaner.optional(record.group),
        agent=cleaner.optional(record.context.host),
        project=cleaner.text(project),
        project_key=project_key(project),
        cwd=cleaner.text(os.path.join(cwd, record.context.cwd) if record.context.cwd else cwd),
        event=event.name,
        tool_name=cleaner.text(call.tool_name) if call else None,
        tool_call_id=cleaner.optional(call.tool_call_id) if call else None,
        input=cleaner.input(tool_name, call.input if call else _own_fields(event)),
        changed_input=None if changed_input is None else cleaner.input(tool_name, changed_input),
        outcome=_event_outcome(outcome, hooks),
        fault=cleaner.optional(_fault(outcome)),
        duration_ms=round(record.duration * 1000, 3),
        hooks=hooks,
    )


def answer_entry_of(answer: Answer, cleaner: SecretCleaner) -> AnswerEntry:
    return AnswerEntry(
        session=cleaner.text(answer.session_id),
        tool_name=cleaner.text(answer.call.tool_name),
        tool_call_id=cleaner.optional(answer.call.tool_call_id),
        answered_by=cleaner.optional(answer.by),
        input=cleaner.input(answer.call.tool_name, answer.call.input),
        approved=answer.approved,
        answered_at=answer.given_at,
    )


def _own_fields(event: Event) -> dict[str, Any]:
    try:
        fields = event.to_dict()
    except EventError:  # It was past a limit, and what is left of it was cut before it could be redacted.
        return {}
    del fields["event"]
    return fields


def _fault(outcome: Outcome) -> str | None:
    if outcome.passed or outcome.results:
        return None
    notices = (effect.message for effect in outcome.effects if isinstance(effect, Present))
    return outcome.native.reason or next(notices, WITHHELD)


def _event_outcome(outcome: Outcome, hooks: tuple[HookEntry, ...]) -> str:
    """An Event that passed is named after the gravest thing that came of its Hooks."""
    if outcome.native.ask:
        return "ask"
    if outcome.native.changed:
        return "change"
    if not outcome.passed:
        return outcome.native.outcome
    found = {hook.outcome for hook in hooks}
    return next((name for name in ("allow", "report", "warn", "log") if name in found), "pass")


def _originating_hooks(outcome: Outcome) -> Iterator[HookEntry]:
    rows = [row for row in outcome.report.rows if row.origin is None] if outcome.report else []
    started = {row.hook_ref: row for row in rows if isinstance(row, HookRow)}
    actions = {row.hook_ref: row.action_type for row in rows if isinstance(row, ActionRow)}
    for result in outcome.results:
        row = started.get(result.hook_ref)
        yield HookEntry(
            ref=storable(result.hook_ref),
            outcome="change" if row and row.changed else _hook_outcome(result, outcome),
            code=None if result.code is None else max(-_LARGEST_CODE, min(result.code, _LARGEST_CODE)),
            cause=result.cause,
            duration_ms=row.duration_ms if row else 0.0,
            action=actions.get(result.hook_ref),
            reacts_to=None,
        )


def _hook_outcome(result: HookResult, outcome: Outcome) -> str:
    if result.outcome == "pass":
        return "pass"
    if result.allowed:
        return "allow"
    if result.enforced:
        return "ask" if outcome.native.ask else result.outcome
    return _unenforced_outcome(result.hook_ref, outcome)


def _unenforced_outcome(ref: str, outcome: Outcome) -> str:
    """Only a warning tells `warn` from `log`. It begins by naming the Hook."""
    warnings = (each.message for each in outcome.effects if isinstance(each, Present) and each.severity == "warning")
    was_warned = any(warning.startswith((f"Warning from {ref}: ", f"Warning from {ref}\n")) for warning in warnings)
    return "warn" if was_warned else "log"


def _reactive_hooks(outcome: Outcome) -> Iterator[HookEntry]:
    """These leave no Hook Result, only rows in the report."""
    rows = outcome.report.rows if outcome.report else ()
    actions = {(row.hook_ref, row.origin): row.action_type for row in rows if isinstance(row, ActionRow)}
    for row in rows:
        if isinstance(row, HookRow) and row.origin:
            failure = "report" if row.enforced else _unenforced_outcome(row.hook_ref, outcome)
            yield HookEntry(
                ref=storable(row.hook_ref),
                outcome="pass" if row.passed else failure,
                code=None,
                cause=None,
                duration_ms=row.duration_ms,
                action=actions.get((row.hook_ref, row.origin)),
                reacts_to=storable(row.origin.hook_ref),
            )
