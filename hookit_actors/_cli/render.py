"""An Outcome, for people."""

import json
from collections.abc import Iterable, Iterator

from click import style

from hookit_actors import (
    AddContext,
    Event,
    HookRow,
    Message,
    Outcome,
    Present,
    RequestAction,
    RequestCorrectiveTurn,
    ToolCall,
    ToolResult,
    UserPrompt,
)
from hookit_actors._cli.lines import BadLine, EventLine
from hookit_actors._model.jsonvalue import thaw
from hookit_actors._model.outcomes import Effect, Row
from hookit_actors._model.text import cut, printable

_INDENT = " " * 8
_SUBJECT_WIDTH = 60
_SESSION_WIDTH = 40
_RESULT_WIDTH = 2000
_COLOURS = {"pass": "green", "ask": "yellow", "change": "cyan"}  # the failures are red


def subject(event: Event) -> str:
    """The Event's name and, for a tool or a prompt, what it is about."""
    name: str = event.name
    about = event.prompt if isinstance(event, UserPrompt) else ""
    if isinstance(event, ToolCall | ToolResult):
        name += f" {event.tool_name[:_SUBJECT_WIDTH]}"
        values = (event.input.get("command"), event.input.get("path"), *event.input.values())
        about = next((value for value in values if isinstance(value, str)), "")
    return printable(f"{name}: {cut(about, _SUBJECT_WIDTH)}" if about else name)


def changed_text(outcome: Outcome) -> str | None:
    """The text of a tool's result as the Hooks have changed it, if they have."""
    patch = outcome.native.patch
    if patch is None or not outcome.native.changed:
        return None
    return "\n".join(each["text"] for each in patch.content if each.get("type") == "text")


def _mark(row: HookRow) -> str:
    if row.changed:
        return style("~", fg="cyan")
    if row.passed:
        return style("✓", fg="green")
    return style("✗", fg="red") if row.enforced else style("!", fg="yellow")


def _row(row: Row) -> str:
    lead = style("  ↳ ", dim=True) if row.origin else ""
    if not isinstance(row, HookRow):
        return f"{lead}{style('→', fg='cyan')} {printable(row.hook_ref)} asks for {row.action_type}"
    remarks = [f"{row.duration_ms:.1f} ms"]
    if not row.enforced:
        remarks.append("failed, but not enforced")
    if row.origin:
        remarks.append(f"reacting to {printable(row.origin.hook_ref)} ({row.origin.outcome})")
    return f"{lead}{_mark(row)} {printable(row.hook_ref)}" + style(f"  {', '.join(remarks)}", dim=True)


def block(label: str, text: str) -> Iterator[str]:
    """Other people's text, set off by a bar. The label stands before its first line."""
    for index, line in enumerate(text.split("\n")):
        bar = f"│ {label}" if index == 0 else "│ "
        yield style(bar, dim=True) + printable(line.expandtabs())


def _effect(effect: Effect) -> Iterable[str]:
    match effect:
        case RequestAction(action=Message(message=message)):
            return block("message: ", message)
        case RequestCorrectiveTurn():
            return block("corrective turn: ", effect.message)
        case Present():
            return block("warning: " if effect.severity == "warning" else "", effect.message)
        case AddContext():
            return block(f"context from {printable(effect.hook_ref)}: ", effect.text)
    return ()


def _is_a_warning_again(effect: Effect, outcome: Outcome) -> bool:
    """A warning goes to both the model and the user, and once is enough here."""
    warned = {result.hook_ref for result in outcome.results if not result.enforced}
    return isinstance(effect, AddContext) and effect.hook_ref in warned


def feedback(outcome: Outcome) -> Iterator[str]:
    """What the model or the user would be told, and what would take the place of the input or the result."""
    native = outcome.native
    if native.reason and not native.changed:
        yield from block("", native.reason)
    if native.input is not None:
        yield from block("input: ", json.dumps(thaw(native.input), ensure_ascii=False))
    if (text := changed_text(outcome)) is not None:
        yield from block("result: ", cut(text, _RESULT_WIDTH))
    for effect in outcome.effects:
        if not _is_a_warning_again(effect, outcome):
            yield from _effect(effect)


def verdict_name(outcome: Outcome) -> str:
    """The Native Event Outcome, or `ask` or `change` for a failure that a capable host turns into that."""
    if outcome.native.ask:
        return "ask"
    return "change" if outcome.native.changed else outcome.native.outcome


def verdict(name: str) -> str:
    return style(f"{name:<7}", fg=_COLOURS.get(name, "red"), bold=name != "pass")


def headed(line: EventLine, outcome: Outcome, details: Iterable[str]) -> str:
    place = f"line {line.number}"
    if line.session:
        place += f", {printable(line.session[:_SESSION_WIDTH])}"
    head = f"{verdict(verdict_name(outcome))} {subject(line.event)}  {style(f'({place})', dim=True)}"
    return "\n".join([head, *(_INDENT + detail for detail in details)])


def render(line: EventLine, outcome: Outcome) -> str:
    rows = outcome.report.rows if outcome.report else ()
    return headed(line, outcome, [*map(_row, rows), *feedback(outcome)])


def render_bad(line: BadLine) -> str:
    return f"{verdict('error')} line {line.number}: {printable(line.message)}"
