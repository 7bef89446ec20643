"""An Outcome, for people."""

from collections.abc import Iterable, Iterator

from click import style

from hookit_actors import Event, HookRow, Message, Outcome, RequestAction, RequestCorrectiveTurn, ToolCall, ToolResult
from hookit_actors._cli.lines import BadLine, EventLine
from hookit_actors._model.outcomes import Effect, Row
from hookit_actors._model.text import printable

_INDENT = " " * 8
_SUBJECT_WIDTH = 60


def subject(event: Event) -> str:
    """The Event's name and, for a tool, what it is about."""
    if not isinstance(event, ToolCall | ToolResult):
        return event.name
    values = (event.input.get("command"), event.input.get("path"), *event.input.values())
    text = next((value for value in values if isinstance(value, str)), "")
    short = text[:_SUBJECT_WIDTH] + "…" * (len(text) > _SUBJECT_WIDTH)
    return printable(f"{event.name} {event.tool_name[:_SUBJECT_WIDTH]}" + (f": {short}" if short else ""))


def _row(row: Row) -> str:
    lead = style("  ↳ ", dim=True) if row.origin else ""
    if not isinstance(row, HookRow):
        return f"{lead}{style('→', fg='cyan')} {printable(row.hook_ref)} asks for {row.action_type}"
    mark = style("✓", fg="green") if row.passed else style("✗", fg="red")
    reacted = f", reacting to {printable(row.origin.hook_ref)} ({row.origin.outcome})" if row.origin else ""
    return f"{lead}{mark} {printable(row.hook_ref)}" + style(f"  {row.duration_ms:.1f} ms{reacted}", dim=True)


def block(label: str, text: str) -> Iterator[str]:
    for index, line in enumerate(text.split("\n")):
        yield style("│ " + label * (index == 0), dim=True) + printable(line.expandtabs())


def _effect(effect: Effect) -> Iterator[str]:
    if not isinstance(effect, RequestAction):
        yield from block("corrective turn: " * isinstance(effect, RequestCorrectiveTurn), effect.message)
    elif isinstance(effect.action, Message):
        yield from block("message: ", effect.action.message)


def verdict(name: str) -> str:
    return style(f"{name:<7}", fg="green" if name == "pass" else "red", bold=name != "pass")


def feedback(outcome: Outcome) -> Iterator[str]:
    """What the model or the user would be told."""
    if outcome.native.reason:
        yield from block("", outcome.native.reason)
    for effect in outcome.effects:
        yield from _effect(effect)


def headed(line: EventLine, outcome: Outcome, details: Iterable[str]) -> str:
    place = f"(line {line.number}" + (f", {line.session[:40]})" if line.session else ")")
    head = f"{verdict(outcome.native.outcome)} {subject(line.event)}  {style(printable(place), dim=True)}"
    return "\n".join([head, *(_INDENT + detail for detail in details)])


def render(line: EventLine, outcome: Outcome) -> str:
    return headed(line, outcome, [*map(_row, outcome.report.rows if outcome.report else ()), *feedback(outcome)])


def render_bad(line: BadLine) -> str:
    return f"{verdict('error')} line {line.number}: {printable(line.message)}"
