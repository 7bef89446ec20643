"""`hookit explain`. It evaluates each Event once, and tells what the stages did."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click
from click import style

from hookit_actors import Event, EventError, Hook, Outcome, RequestAction
from hookit_actors._actors.tickets import Step
from hookit_actors._cli import options
from hookit_actors._cli.lines import BadLine, EventLine, open_events, read_lines
from hookit_actors._cli.render import block, feedback, headed, render_bad
from hookit_actors._cli.trial import Trial, search
from hookit_actors._model.codec import converter
from hookit_actors._model.entries import conditions
from hookit_actors._model.jsonvalue import thaw
from hookit_actors._model.kinds import KINDS
from hookit_actors._model.runs import Ending
from hookit_actors._model.text import printable, suggestion
from hookit_actors._rules import matching, reactions

Account = dict[str, Any]  # of one Hook and one Event, as `--json` prints it
_WIDTH = 60
_MARKS = {"passed": style("✓", fg="green"), "failed": style("✗", fg="red")}


def _miss(trial: Trial, hook: Hook, event: Event) -> Account | None:
    """The key that the filter missed on. The Filter stage knows only that one did, and searching has no effects."""
    fields = matching.candidate(event)
    answers = [(each, each.holds(matching.look_up(fields, each.path))) for each in conditions(hook)]
    for condition, answer in sorted(answers, key=lambda pair: pair[1] is not False):  # the sure ones first
        if answer is False or (answer is not True and search(trial.engine, answer).code != 0):
            value = matching.look_up(fields, condition.path)
            found = {"fields": list(fields)} if value is matching.MISSING else {"value": thaw(value)}
            return {"key": condition.key, "pattern": thaw(hook.filter[condition.key]), **found}
    return None


def _ending(ending: Ending) -> Account:
    known = {"cause": ending.cause, "detail": ending.detail, "output": ending.output}
    return {"code": ending.code} | {key: value for key, value in known.items() if value}


def _account(trial: Trial, hook: Hook, event: Event, trace: Sequence[Step], outcome: Outcome) -> Account:
    account: Account = {"hookRef": hook.ref, "event": hook.event}
    steps = {step.kind: step for step in trace if step.hook_ref == hook.ref and step.event == event}
    if not steps:
        miss = _miss(trial, hook, event)
        return account | ({"status": "filter-missed", "filter": miss} if miss else {"status": "not-reached"})
    result = steps.get("result")
    account["status"] = "when-declined" if not result else "passed" if result.ending.code == 0 else "failed"
    account |= {kind: _ending(step.ending) for kind, step in steps.items()}
    if result and hook.action:
        requests = (effect for effect in outcome.effects if isinstance(effect, RequestAction))
        selected = any(request.invocation_id == result.invocation_id for request in requests)
        account |= {"action": converter.unstructure(hook.action), "actionSelected": selected}
    return account


def _accounts(trial: Trial, line: EventLine, trace: Sequence[Step], outcome: Outcome) -> Iterator[Account]:
    def of(event: Event) -> Iterator[Account]:
        return (_account(trial, hook, event, trace, outcome) for hook in trial.hooks if hook.event == event.name)

    results = {result.hook_ref: result for result in outcome.results}
    for account in of(line.event):
        yield account
        if result := results.get(account["hookRef"]):
            yield from (each | {"reactingTo": result.hook_ref} for each in of(reactions.result_event(result)))
    enabled = {hook.ref for hook in trial.hooks}
    for hook in trial.catalog.entries.values():
        if isinstance(hook, Hook) and (hook.ref not in enabled or hook.event != line.event.name):
            reacted = hook.event == "hook_result" and bool(results)
            if hook.ref not in enabled and (reacted or hook.event == line.event.name):
                yield {"hookRef": hook.ref, "event": hook.event, "status": "not-enabled"}
            elif not reacted:
                yield {"hookRef": hook.ref, "event": hook.event, "status": "other-event"}


def _short(value: Any, quote: str = '"') -> str:
    if isinstance(value, list) and quote == "/":
        return " or ".join(_short(member, quote) for member in value[:2]) + " or …" * (len(value) > 2) or "[]"
    text, quote = (value, quote) if isinstance(value, str) else (json.dumps(value, ensure_ascii=False), "")
    return quote + printable(text[:_WIDTH]) + "…" * (len(text) > _WIDTH) + quote


def _how(ending: Account) -> str:
    return printable(ending.get("detail") or f"exited with {ending['code']}")


def _why(account: Account, hook: Hook, line: EventLine) -> str:
    match account:
        case {"filter": {"key": key, "value": value, "pattern": pattern}}:
            kind = "" if isinstance(value, str) or not isinstance(pattern, str) else "; a pattern matches only strings"
            return f"{printable(key)} {_short(value)} does not match {_short(pattern, '/')}{kind}"
        case {"filter": {"key": key, "fields": fields}}:
            return f"the Event has no field {_short(key)}{suggestion(key, fields)}"
        case {"status": "when-declined", "when": when}:
            return f"its precondition {_how(when)}, so it does not apply"
        case {"status": "not-enabled"}:
            return "not enabled"
        case {"result": result}:
            steps = ["filter matched"] * bool(hook.filter and "its filter" not in result.get("detail", ""))
            steps += ["precondition held"] * (account.get("when", {}).get("code") == 0)
            decided = f"actor {printable(hook.actor)} passed it" if hook.actor else f"shell {_how(result)}"
            return ", ".join([*steps, _how(result) if "detail" in result else decided])
    skipped = line.context.aborted and KINDS[line.event.name].skipped_if_aborted
    return "not run: the Event was aborted on arrival" if skipped else "not reached: the Evaluation ended early"


def _details(trial: Trial, line: EventLine, accounts: Sequence[Account]) -> Iterator[str]:
    relevant = [account for account in accounts if account["status"] != "other-event"]
    width = min(40, max((len(account["hookRef"]) for account in relevant), default=0))
    for account in relevant:
        hook = trial.catalog.entries[account["hookRef"]]
        assert isinstance(hook, Hook)
        lead = style("  ↳ ", dim=True) if "reactingTo" in account else ""
        text = f"{printable(hook.ref):<{width - 4 * bool(lead)}}  {_why(account, hook, line)}"
        mark = _MARKS.get(account["status"])
        yield lead + (f"{mark} {text}" if mark else style(f"· {text}", dim=True))
        indent = " " * (6 if lead else 2)
        for kind, label in (("when", "precondition: "), ("result", "output: ")):
            if output := account.get(kind, {}).get("output"):
                yield from (indent + each for each in block(label, output.removesuffix("\n")))
        if "action" in account:
            chosen = "selected" if account["actionSelected"] else "not selected: its outcome or code differs"
            yield f"{indent}{style('→', fg='cyan')} Action {account['action']['type']} {chosen}"
    if others := len(accounts) - len(relevant):
        yield style(f"· {others} more for other Events" if relevant else "· no Hook is for this Event", dim=True)


def _explain(trial: Trial, line: EventLine, as_json: bool) -> bool:
    trace: list[Step] = []
    outcome = trial.evaluate(line, trace)
    accounts = list(_accounts(trial, line, trace, outcome))
    if as_json:
        click.echo(json.dumps({"line": line.number, "hooks": accounts, "outcome": outcome.to_dict()}))
    else:
        click.echo(headed(line, outcome, [*_details(trial, line, accounts), *feedback(outcome)]))
    return outcome.passed


@click.command()
@options.config_option
@options.source_option
@options.enable_option
@options.cwd_option
@options.actor_option
@options.json_option
@click.argument("events", default="-")
def explain(
    configs: Sequence[str],
    sources: options.Sources,
    enable: Sequence[str],
    cwd: str,
    actors: dict[str, Callable[[], Any]],
    as_json: bool,
    events: str,
) -> None:
    """Tell why each Hook did or did not apply.

    Takes Events as `hookit run` does, or a file of test cases, and exits like `run`. The Hooks' commands do run, once.

    \b
    Examples:
      echo '{"event": "tool_call", "toolName": "read", "input": {"path": ".env"}}' | hookit explain
      hookit explain --config .pi/hookit.json events.jsonl
    """
    catalog = options.open_catalog(configs, cwd, sources)
    trial = Trial(catalog, options.choice(catalog, enable, sources), cwd, actors)
    status = 0
    with trial.engine:
        for line in read_lines(open_events(events)):
            try:
                if isinstance(line, EventLine):
                    status = max(status, not _explain(trial, line, as_json))
            except EventError as error:
                line = BadLine(line.number, str(error))
            if isinstance(line, BadLine):
                status = 2
                click.echo(json.dumps(line.to_dict()) if as_json else render_bad(line))
    raise SystemExit(int(status))
