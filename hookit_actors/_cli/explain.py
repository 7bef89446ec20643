"""`hookit explain`. It evaluates each Event once, and tells what the stages did."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click
from click import style

from hookit_actors import EventError, Hook, ToolCall, ToolResult
from hookit_actors._cli import actor_options, candidates, options
from hookit_actors._cli.catalogs import chosen_entries, open_in_force
from hookit_actors._cli.explanations import Explanation, explanations, operations
from hookit_actors._cli.lines import BadLine, EventLine, command_line, open_events, read_lines
from hookit_actors._cli.render import block, feedback, headed, render_bad
from hookit_actors._cli.trial import Trial
from hookit_actors._model.entries import STARTER
from hookit_actors._model.kinds import KINDS
from hookit_actors._model.text import printable, suggestion

_WIDTH = 60
_MAX_PATHS = 4
_MAX_OPERATIONS = 40
_MARKS = {"passed": style("✓", fg="green"), "failed": style("✗", fg="red")}
_FOLDED = {
    "match-missed": "· no match in {} of the starter Hooks",
    "not-enabled": "· {} of the starter Hooks not enabled",
}
_OUTPUT_LABELS = {"when": "precondition: ", "result": "output: "}
_ON_FAIL = {"ask": "a person is asked", "warn": "it only warns", "log": "it is only logged"}


def _short(value: Any, quote: str = '"') -> str:
    if not isinstance(value, str):
        return _short(json.dumps(value, ensure_ascii=False), quote="")
    ellipsis = "…" if len(value) > _WIDTH else ""
    return f"{quote}{printable(value[:_WIDTH])}{ellipsis}{quote}"


def _patterns(wanted: Any) -> str:
    if not isinstance(wanted, list):
        return _short(wanted, "/")
    shown = [_short(member, "/") for member in wanted[:2]]
    if len(wanted) > 2:
        shown.append("…")
    return " or ".join(shown) or "[]"


def _listed(paths: Sequence[str]) -> str:
    shown = [printable(path) for path in paths[:_MAX_PATHS]]
    if len(paths) > _MAX_PATHS:
        shown.append(f"and {len(paths) - _MAX_PATHS} more")
    return ", ".join(shown)


def _operation_lines(reading: Explanation, line: EventLine) -> Iterator[str]:
    if "operationsError" in reading:
        yield style(printable(reading["operationsError"]), fg="yellow")
    found = reading.get("operations", [])
    is_script = isinstance(line.event, ToolCall | ToolResult) and bool(line.event.input.keys() & {"command", "cmd"})
    without_words = "(no program)" if is_script else "the tool"  # as for an assignment, or a bare redirection
    for operation in found[:_MAX_OPERATIONS]:
        facts = {
            "reads": operation["reads"],
            "writes": [path for path in operation["writes"] if path not in operation["deletes"]],
            "deletes": operation["deletes"],
            "connects to": operation.get("hosts", []),
        }
        remarks = [f"{verb} {_listed(paths)}" for verb, paths in facts.items() if paths]
        if operation["unknown"]:
            remarks.append("has parts that are unknown")
        command = _short(" ".join(operation["words"]), quote="") or without_words
        yield f"{style('$', fg='cyan')} {command}" + (style(f"  {'; '.join(remarks)}", dim=True) if remarks else "")
    if len(found) > _MAX_OPERATIONS:
        yield style(f"$ and {len(found) - _MAX_OPERATIONS} more Operations; --json shows them", dim=True)


def _how(ending: Explanation) -> str:
    return printable(ending.get("detail") or f"exited with {ending['code']}")


def _how_decided(explanation: Explanation, hook: Hook) -> str:
    result = explanation["result"]
    steps = []
    if hook.filter and "its filter" not in result.get("detail", ""):
        steps.append("filter matched")
    if hook.match and not result.get("detail", "").startswith(("its match", "its filter", "the call cannot be read")):
        paths = explanation.get("paths")
        steps.append(f"match held for {_listed(paths)}" if paths else "match held")
    if explanation.get("when", {}).get("code") == 0:
        steps.append("precondition held")
    if hook.protocol:
        steps.append(f"run under the {hook.protocol} protocol")
    if "detail" in result:
        steps.append(_how(result))
    elif hook.actor:
        steps.append(f"actor {printable(hook.actor)} passed it")
    elif hook.redact:
        steps.append("its patterns were found" if explanation.get("changed") else "nothing to redact")
    elif hook.then == "block":
        steps.append("so it blocks" if KINDS[hook.event].fails_as == "block" else "so it fails")
    elif not hook.then:
        steps.append(f"shell {_how(result)}")
    if explanation.get("changed"):
        steps.append("so the input was changed" if hook.output == "input" else "so the result was changed")
    if "onFail" in explanation:
        steps.append(f"{'so' if hook.then else 'and'} {_ON_FAIL[explanation['onFail']]}")
    return ", ".join(steps)


def _scope(explanation: Explanation) -> str:
    """What may have kept a path from the Hook's `match`."""
    remarks = [f"{key}: {_listed(explanation[key])}" for key in ("except", "roots") if key in explanation]
    return f" ({'; '.join(remarks)})" if remarks else ""


def _why(explanation: Explanation, hook: Hook, line: EventLine) -> str:
    match explanation:
        case {"filter": {"key": key, "value": value, "pattern": pattern}}:
            kind = "" if isinstance(value, str) or not isinstance(pattern, str) else "; a pattern matches only strings"
            return f"{printable(key)} {_short(value)} does not match {_patterns(pattern)}{kind}"
        case {"filter": {"key": key, "fields": fields}}:
            return f"the Event has no field {_short(key)}{suggestion(key, fields)}"
        case {"where": {"key": key, "value": value, "pattern": pattern}}:
            return f"where: {printable(key)} {_short(value)} does not match {_patterns(pattern)}"
        case {"where": {"key": key}}:
            return f"where: the Context has no {_short(key)}"
        case {"status": "when-declined", "when": when}:
            return f"its precondition {_how(when)}, so it does not apply"
        case {"status": "match-missed"}:
            return "no clause of its match holds" + _scope(explanation)
        case {"status": "not-enabled"}:
            return "not enabled"
        case {"result": _}:
            return _how_decided(explanation, hook)
    skipped = line.context.aborted and KINDS[line.event.name].skipped_if_aborted
    return "not run: the Event was aborted on arrival" if skipped else "not reached: the Evaluation ended early"


def _lines_of(explanation: Explanation, hook: Hook, line: EventLine, width: int) -> Iterator[str]:
    lead = "  ↳ " if "reactingTo" in explanation else ""
    text = f"{printable(hook.ref):<{max(0, width - len(lead))}}  {_why(explanation, hook, line)}"
    mark = _MARKS.get(explanation["status"])
    marked = f"{mark} {text}" if mark else style(f"· {text}", dim=True)
    yield style(lead, dim=True) + marked if lead else marked
    indent = " " * (len(lead) + 2)
    for kind, label in _OUTPUT_LABELS.items():
        if output := explanation.get(kind, {}).get("output"):
            yield from (indent + each for each in block(label, output.removesuffix("\n")))
    if exception := explanation.get("result", {}).get("exception"):
        yield from (indent + each for each in block("exception: ", exception["message"]))
        if "file" in exception:
            yield indent + printable(f"at {exception['file']}:{exception['line']}: {exception['source']}")
    if "action" in explanation:
        chosen = "selected" if explanation["actionSelected"] else "not selected: its outcome or code differs"
        yield f"{indent}{style('→', fg='cyan')} Action {explanation['action']['type']} {chosen}"


def _is_starter_miss(explanation: Explanation) -> bool:
    """Whether it is a starter Hook that simply does not apply. There are dozens, which would bury the answer."""
    is_starter = explanation["hookRef"].startswith(f"{STARTER}/")
    return bool(is_starter and explanation["status"] in _FOLDED and not _scope(explanation))


def _details(trial: Trial, line: EventLine, found: Sequence[Explanation]) -> Iterator[str]:
    hooks = {**trial.catalog.entries, **{hook.ref: hook for hook in trial.hooks}}
    relevant = [each for each in found if each["status"] != "other-event"]
    shown = [each for each in relevant if not _is_starter_miss(each)]
    width = min(40, max((len(each["hookRef"]) for each in shown), default=0))
    for explanation in shown:
        hook = hooks[explanation["hookRef"]]
        assert isinstance(hook, Hook)
        yield from _lines_of(explanation, hook, line, width)
    misses = [each["status"] for each in relevant if _is_starter_miss(each)]
    for status, summary in _FOLDED.items():
        if count := misses.count(status):
            yield style(summary.format(count), dim=True)
    if others := len(found) - len(relevant):
        yield style(f"· {others} more for other Events" if relevant else "· no Hook is for this Event", dim=True)


def _explain(trial: Trial, line: EventLine, as_json: bool, show_operations: bool) -> bool:
    traced = trial.trace(line)
    outcome = traced.outcome
    found = list(explanations(trial, line.event, traced))
    reading = operations(trial, traced) if show_operations else {}
    if as_json:
        click.echo(json.dumps({"line": line.number, **reading, "hooks": found, "outcome": outcome.to_dict()}))
    else:
        details = [*_operation_lines(reading, line), *_details(trial, line, found), *feedback(outcome)]
        click.echo(headed(line, outcome, details))
    return outcome.passed


@click.command()
@options.config_option
@options.source_option
@options.enable_option
@options.cwd_option
@actor_options.actor_option
@options.json_option
@click.option("--command", metavar="SCRIPT", help="Explain a bash call of this script, which is not run.")
@click.argument("events", default="-", shell_complete=candidates.files)
def explain(
    configs: Sequence[str],
    sources: options.Sources,
    enable: Sequence[str],
    cwd: str,
    actors: dict[str, Callable[[], Any]],
    as_json: bool,
    command: str | None,
    events: str,
) -> None:
    """Tell why each Hook did or did not apply.

    Takes Events as `hookit run` does, or a file of test cases, and exits like `run`. The Hooks' commands do run, once.

    \b
    Examples:
      hookit explain --command 'cd x && rm -rf ..'
      echo '{"event": "tool_call", "toolName": "read", "input": {"path": ".env"}}' | hookit explain
      hookit explain --config .pi/hookit.json events.jsonl
    """
    if command is not None and events != "-":
        raise click.UsageError("Give --command or a file of Events, not both.")
    in_force = open_in_force(configs, cwd, sources)
    chosen = chosen_entries(in_force.catalog, enable, sources, in_force.required)
    trial = Trial(in_force.catalog, chosen, cwd, actors, required=in_force.required, project=in_force.project)
    show_operations = command is not None or any(hook.match for hook in trial.hooks)
    status = 0
    with trial.engine:
        for line in read_lines(open_events(events)) if command is None else [command_line(command)]:
            try:
                if isinstance(line, EventLine):
                    status = max(status, not _explain(trial, line, as_json, show_operations))
            except EventError as error:
                line = BadLine(line.number, str(error))
            if isinstance(line, BadLine):
                status = 2
                click.echo(json.dumps(line.to_dict()) if as_json else render_bad(line))
    raise SystemExit(int(status))
