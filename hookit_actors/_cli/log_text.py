"""The history, for people."""

import os
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

from click import style

from hookit_actors._cli.terminal import fitted, line_width
from hookit_actors._model.text import printable, shortened
from hookit_actors.stock._cleaning import main_value
from hookit_actors.stock._history.entries import Entry, HookEntry
from hookit_actors.stock._history.reader import HookSummary

_INDENT = " " * len("00:00:00  ")
_AGENT_WIDTH = len("opencode")
_NAME_WIDTH = 30
_CAUSES = {
    "timeout": "timed out",
    "aborted": "was aborted",
    "signal": "was killed",
    "not-started": "could not start",
    "error": "had an error",
}


class _Look(NamedTuple):
    """How an outcome is shown."""

    colour: str
    mark: str
    words: str


_LOOKS = {
    "pass": _Look("green", "✓", "passed"),
    "block": _Look("red", "✗", "blocked it"),
    "patch": _Look("red", "✗", "withheld the result"),
    "cancel": _Look("red", "✗", "cancelled it"),
    "report": _Look("red", "✗", "failed"),
    "ask": _Look("yellow", "?", "asked for approval"),
    "allow": _Look("green", "✓", "would have stopped it"),
    "change": _Look("cyan", "~", "changed it"),
    "warn": _Look("yellow", "!", "warned"),
    "log": _Look("blue", "·", "failed, and was only logged"),
}


class EntryFormatter:
    """Entries under a heading for each day. In a terminal, a call is cut to fit its line."""

    def __init__(self, *, passes: bool) -> None:
        self._passes = passes
        self._day: date | None = None
        self._columns = line_width()

    def lines(self, entry: Entry) -> Iterator[str]:
        moment = datetime.fromtimestamp(entry.time)
        if moment.date() != self._day:
            if self._day is not None:
                yield ""
            self._day = moment.date()
            yield style(f"{moment:%A} {moment.day} {moment:%B %Y}", bold=True)
        yield self._headline(entry, moment)
        for detail in self._details(entry):
            yield _INDENT + detail

    def _headline(self, entry: Entry, moment: datetime) -> str:
        clock = f"{moment:%H:%M:%S}"
        outcome = f"{printable(entry.outcome):<6}"
        agent = shortened(entry.agent or "-", _NAME_WIDTH).ljust(_AGENT_WIDTH)
        project = shortened(os.path.basename(entry.project) or entry.project, _NAME_WIDTH)
        call = self._fitted(_subject(entry), after=f"{clock}  {outcome}  {agent}  {project}  ")
        coloured = style(outcome, fg=_look(entry.outcome).colour, bold=entry.outcome != "pass")
        return f"{style(clock, dim=True)}  {coloured}  {style(f'{agent}  {project}', dim=True)}  {call}"

    def _details(self, entry: Entry) -> Iterator[str]:
        for hook in entry.hooks:
            if self._passes or hook.outcome != "pass" or hook.action:
                yield _hook_line(hook)
        if entry.fault:
            yield f"{style('✗', fg='red')} {printable(entry.fault)}"
        if entry.changed_input is not None:
            change = main_value(_differences(entry.input, entry.changed_input))
            yield f"{style('→', fg='cyan')} {self._fitted(change, after=_INDENT + '→ ')}"
        if entry.answered_at is not None:
            yield _answer_line(entry, entry.answered_at)
        elif entry.outcome == "ask":
            yield style("→ no answer recorded", dim=True)

    def _fitted(self, text: str, *, after: str) -> str:
        return fitted(text, self._columns - len(after))


def _look(outcome: str) -> _Look:
    return _LOOKS.get(outcome, _LOOKS["report"])


def _subject(entry: Entry) -> str:
    name = entry.tool_name or entry.event
    if entry.event == "tool_result":
        name = f"result of {name}"
    about = main_value(entry.input)
    return f"{name}: {about}" if about else name


def _differences(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """All of the new one, if what differs was redacted or cut."""
    return {key: value for key, value in new.items() if key not in old or old[key] != value} or new


def _answer_line(entry: Entry, answered_at: float) -> str:
    person = shortened(entry.answered_by or "a person", _NAME_WIDTH)
    if entry.outcome != "ask":  # The yes came before the call.
        return f"→ {style('allowed', fg='green')} by {person}"
    answer = style("approved", fg="green") if entry.approved else style("refused", fg="red")
    wait = _duration(max(0.0, answered_at - entry.time) * 1000)
    return f"→ {answer} by {person}  {style(f'after {wait}', dim=True)}"


def _hook_line(hook: HookEntry) -> str:
    look = _look(hook.outcome)
    remarks = []
    if hook.cause:
        remarks.append(_CAUSES.get(hook.cause, hook.cause))
    if hook.code not in (None, 0, 1):
        remarks.append(f"code {hook.code}")
    if hook.reacts_to:
        remarks.append(f"reacting to {hook.reacts_to}")
    if hook.action:
        remarks.append(f"Action: {hook.action}")
    remarks.append(_duration(hook.duration_ms))
    remark = style(printable(", ".join(remarks)), dim=True)
    return f"{style(look.mark, fg=look.colour)} {printable(hook.ref)} {look.words}  {remark}"


def _duration(milliseconds: float) -> str:
    if milliseconds < 0.1:
        return "<0.1 ms"
    if milliseconds < 10:
        return f"{milliseconds:.1f} ms"
    if milliseconds < 1000:
        return f"{milliseconds:.0f} ms"
    if milliseconds < 120_000:
        return f"{milliseconds / 1000:.1f} s"
    return f"{milliseconds / 60_000:.0f} min"


def _count(number: float) -> str:
    return f"{number:,}" if number else "-"


class _Column(NamedTuple):
    title: str
    field: str  # of a HookSummary
    format: Callable[[float], str] = _count
    colour: str | None = None
    is_optional: bool = False  # It is left out if it would hold only zeros.


_COLUMNS = (
    _Column("Applied", "applied"),
    _Column("Stopped", "stopped", colour="red"),
    _Column("Asked", "asked", colour="yellow", is_optional=True),
    _Column("Approved", "approved", colour="green", is_optional=True),
    _Column("Changed", "changed", colour="cyan", is_optional=True),
    _Column("Warned", "warned", colour="yellow", is_optional=True),
    _Column("Logged", "logged", colour="blue", is_optional=True),
    _Column("Errors", "errors", colour="red", is_optional=True),
    _Column("Mean", "mean_ms", _duration),
    _Column("Longest", "longest_ms", _duration),
    _Column("Total", "total_ms", _duration),
)


def summary_lines(summaries: Sequence[HookSummary]) -> Iterator[str]:
    """A table with a row for each Hook."""
    names = ["Hook", *(printable(each.ref) for each in summaries)]
    width = max(map(len, names))
    columns = [[style(names[0].ljust(width), bold=True), *(name.ljust(width) for name in names[1:])]]
    for column in _COLUMNS:
        values = [getattr(each, column.field) for each in summaries]
        if any(values) or not column.is_optional:
            columns.append(_cells(column, values))
    for row in zip(*columns, strict=True):
        yield "  ".join(row)


def _cells(column: _Column, values: Sequence[float]) -> list[str]:
    """The title, and then each value."""
    texts = [column.format(value) for value in values]
    width = max(map(len, [column.title, *texts]))
    cells = [style(column.title.rjust(width), bold=True)]
    for value, text in zip(values, texts, strict=True):
        cells.append(style(text.rjust(width), fg=column.colour) if value else style(text.rjust(width), dim=True))
    return cells
