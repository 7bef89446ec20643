"""The history, for programs."""

from typing import Any

from hookit_actors.stock._clock import utc_timestamp
from hookit_actors.stock._history.entries import Entry, HookEntry
from hookit_actors.stock._history.reader import HookSummary


def entry(entry: Entry) -> dict[str, Any]:
    return {
        "time": utc_timestamp(entry.time),
        "agent": entry.agent,
        "project": entry.project,
        "cwd": entry.cwd,
        "session": entry.session,
        "group": entry.group,
        "event": entry.event,
        "toolName": entry.tool_name,
        "toolCallId": entry.tool_call_id,
        "input": entry.input,
        "changedInput": entry.changed_input,
        "outcome": entry.outcome,
        "fault": entry.fault,
        "durationMs": entry.duration_ms,
        "hooks": [_hook(hook) for hook in entry.hooks],
        "answer": _answer(entry),
    }


def summary(summary: HookSummary) -> dict[str, Any]:
    return {
        "hookRef": summary.ref,
        "applied": summary.applied,
        "stopped": summary.stopped,
        "asked": summary.asked,
        "approved": summary.approved,
        "changed": summary.changed,
        "warned": summary.warned,
        "logged": summary.logged,
        "errors": summary.errors,
        "totalMs": summary.total_ms,
        "meanMs": summary.mean_ms,
        "longestMs": summary.longest_ms,
    }


def _hook(hook: HookEntry) -> dict[str, Any]:
    return {
        "hookRef": hook.ref,
        "outcome": hook.outcome,
        "code": hook.code,
        "cause": hook.cause,
        "durationMs": hook.duration_ms,
        "action": hook.action,
        "reactsTo": hook.reacts_to,
    }


def _answer(entry: Entry) -> dict[str, Any] | None:
    if entry.answered_at is None:
        return None
    return {"approved": entry.approved, "by": entry.answered_by, "time": utc_timestamp(entry.answered_at)}
