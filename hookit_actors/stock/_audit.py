"""The audit log."""

import fcntl
import json
import logging
import os
import stat
import time
from typing import Any

from hookit_actors import Answer, EventError, Observer, Record, RequestAction, ToolCall, ToolResult
from hookit_actors.stock._clock import utc_timestamp

_FORMAT = 1
_RETRY_SECONDS = 0.5
_BLOCK = 64 * 1024
_START = b'{"version":'


class AuditLog(Observer):
    """Appends one JSON line per Evaluation and per Answer. If it cannot keep up or write, new Events fail closed.

    Events and failure texts, which may hold secrets, are left out unless `payloads` is set.
    """

    when_full = "fail"

    def __init__(self, path: str | os.PathLike[str], *, payloads: bool = False) -> None:
        self._payloads = payloads
        self._fd = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            self._regular = stat.S_ISREG(os.fstat(self._fd).st_mode)
            if self._regular:
                os.fchmod(self._fd, 0o600)
        except OSError:
            os.close(self._fd)
            raise

    def observe(self, record: Record) -> None:
        self._write(self._entry(record))

    def answered(self, answer: Answer) -> None:
        entry = {
            "version": _FORMAT,
            "ts": utc_timestamp(answer.given_at),
            "session": answer.session_id,
            "group": answer.group,
            "event": "answer",
            "outcome": "pass" if answer.approved else "block",
            "results": [],
            "effects": [],
            "approved": answer.approved,
            "by": answer.by,
            "toolName": answer.call.tool_name,
            "toolCallId": answer.call.tool_call_id,
        }
        if not answer.was_asked:
            entry["asked"] = False
        self._write(entry)

    def _write(self, entry: dict[str, Any]) -> None:
        line = json.dumps(entry, separators=(",", ":")).encode() + b"\n"
        reported = False
        while True:  # waiting fills the inbox, which stops new Events; giving up would lose the Record
            try:
                return self._append(line)
            except OSError as error:
                if not reported:
                    logging.getLogger("hookit_actors").error("The audit log cannot be written: %s", error.strerror)
                reported = True
                time.sleep(_RETRY_SECONDS)

    def close(self) -> None:
        if self._regular:
            os.fsync(self._fd)
        os.close(self._fd)

    def _entry(self, record: Record) -> dict[str, Any]:
        event = record.event
        outcome = record.outcome
        written = outcome.to_dict()
        entry = {
            "version": _FORMAT,
            "ts": utc_timestamp(record.started_at),
            "session": record.session_id,
            "group": record.group,
            "event": event.name,
            "outcome": outcome.native.outcome,
            "results": written["results"],
            "effects": [each.action.type if isinstance(each, RequestAction) else each.type for each in outcome.effects],
            "durationMs": round(record.duration * 1000, 3),
            "queuedMs": round(record.queued * 1000, 3),
            "hookMs": {ref: round(seconds * 1000, 3) for ref, seconds in record.hook_times.items()},
            "catalog": record.catalog_digest,
        }
        if record.required_digest:
            entry["required"] = record.required_digest
        if record.context.extra:
            entry["extra"] = _strict_json(record.context.to_dict()["extra"])
        if outcome.native.ask:
            entry["ask"] = True
        if outcome.native.changed:
            entry["changed"] = True
        if isinstance(event, ToolCall | ToolResult):
            entry |= {"toolName": event.tool_name, "toolCallId": event.tool_call_id}
        if self._payloads:
            try:
                payload = _strict_json(event.to_dict())
            except EventError:  # past a limit, so its data was not kept
                payload = None
            entry["payloads"] = {"event": payload, "outcome": written}
        return entry

    def _append(self, line: bytes) -> None:
        fcntl.flock(self._fd, fcntl.LOCK_EX)  # several Engines may share the file
        try:
            rest = memoryview(self._mend() + line)
            while rest:
                rest = rest[os.write(self._fd, rest) :]
        finally:
            fcntl.flock(self._fd, fcntl.LOCK_UN)

    def _mend(self) -> bytes:
        """Cut off half a line of ours, as a crash or a full disk leaves it. Anything else just needs its line end."""
        start = end = os.fstat(self._fd).st_size if self._regular else 0
        if not end or os.pread(self._fd, 1, end - 1) == b"\n":
            return b""
        tail = b""
        while start and b"\n" not in tail[:_BLOCK]:
            size = min(start, _BLOCK)
            start -= size
            tail = os.pread(self._fd, size, start) + tail
        tail = tail.rpartition(b"\n")[2]
        try:
            json.loads(tail)
        except ValueError:
            if _START.startswith(tail[: len(_START)]):
                os.ftruncate(self._fd, end - len(tail))
                return b""
        return b"\n"


def _strict_json(value: Any) -> Any:
    """With null for NaN and the infinities, which other programs' parsers refuse."""
    return json.loads(json.dumps(value), parse_constant=lambda _: None)
