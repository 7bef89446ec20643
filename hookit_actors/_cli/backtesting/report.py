"""A backtest's findings, for people and for programs."""

import json
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import click

from hookit_actors._cli.backtesting.cleaning import CallCleaner
from hookit_actors._cli.backtesting.findings import ByHook, Difference, Findings, subject_of
from hookit_actors._cli.backtesting.rules import VERDICTS, HookVerdict, Rules
from hookit_actors._cli.render import block
from hookit_actors._cli.terminal import complain, counted, fitted, say
from hookit_actors._model.text import printable, shortened
from hookit_actors.hosts.agents._transcripts.records import Transcript
from hookit_actors.stock._file_text import without_file_text

SHORT_ID = 8
_INDENT = " " * 4
_MOST_SHOWN = 5


@attrs.frozen
class _VerdictWording:
    of_hook: str
    in_total: str
    colour: str


_WORDINGS: dict[HookVerdict, _VerdictWording] = {
    "block": _VerdictWording("would block", "blocked", "red"),
    "unfinished": _VerdictWording("could not finish, and so fails, for", "", "red"),
    "ask": _VerdictWording("would ask about", "asked about", "yellow"),
    "warn": _VerdictWording("would warn of", "warned of", "yellow"),
    "log": _VerdictWording("would log", "logged", "yellow"),
    "consult": _VerdictWording("would be consulted for", "left to a Hook that was not run", "cyan"),
    "pass": _VerdictWording("", "passed", "green"),
}


@attrs.frozen(kw_only=True)
class BacktestReport:
    findings: Findings
    rules: Rules
    transcripts: Sequence[Transcript]
    cleaner: CallCleaner

    is_compared: bool
    """Whether the Catalog under test is another than the one in force."""

    def print_json(self) -> None:
        """The lists of calls are generators, so that memory does not grow with them."""
        findings = self.findings
        document = {
            "calls": findings.verdicts.total(),
            "verdicts": {verdict: findings.verdicts[verdict] for verdict in VERDICTS},
            "hooks": [self._hook_as_json(ref) for ref in self.rules.hooks],
            "differences": [*map(self._difference_as_json, self._differences())] if self.is_compared else None,
            "notReplayed": [_one_line(hook.ref) for hook in self.rules.other_hooks],
            "transcripts": [_one_line({"agent": each.agent, "file": str(each.file)}) for each in self.transcripts],
            "copies": findings.copies,
            "unreadable": findings.unreadable_count,
            "firstUnreadable": [
                _one_line({"transcript": str(each.file), "line": each.line, "reason": self.cleaner.clean(each.reason)})
                for each in findings.unreadable
            ],
        }
        sys.stdout.writelines(_json_pieces(document))
        click.echo()

    def print_text(self, *, show_all: bool) -> None:
        for name in self._lists_by_hook():
            wording = _WORDINGS[name.verdict]
            count = self.findings.by_hook[name]
            summary = click.style(f"{wording.of_hook} {counted(count, 'call')}", fg=wording.colour)
            click.echo(f"{click.style(printable(name.hook_ref), bold=True)} {summary}")
            self._print_calls(name, count, show_all=show_all)
        for difference in self._differences():
            count = self.findings.differences[difference]
            change = f"{difference.in_force} → {difference.verdict}"
            heading = f"Differs from the Catalog in force: {change} for {counted(count, 'call')}"
            click.echo(click.style(heading, bold=True) + printable(f", by {', '.join(difference.hook_refs)}"))
            self._print_calls(difference, count, show_all=show_all)
        self._print_totals()

    def _lists_by_hook(self) -> list[ByHook]:
        names = [ByHook(ref, verdict) for verdict in _WORDINGS for ref in self.rules.hooks]
        return [name for name in names if name in self.findings.by_hook]

    def _differences(self) -> list[Difference]:
        return sorted(self.findings.differences, key=lambda each: (VERDICTS.index(each.verdict), each))

    def _cleaned(self, call: dict[str, Any]) -> dict[str, Any]:
        call = call | {"input": without_file_text(call["toolName"], call["input"])}
        return call | {key: self.cleaner.clean(call[key]) for key in ("cwd", "toolName", "input")}

    def _hook_as_json(self, ref: str) -> dict[str, Any]:
        names = [name for verdict in _WORDINGS if (name := ByHook(ref, verdict)) in self.findings.by_hook]
        return {
            "hookRef": _one_line(ref),
            "counts": {name.verdict: self.findings.by_hook[name] for name in names},
            "calls": (call for name in names for call in self._calls_as_json(name)),
        }

    def _difference_as_json(self, difference: Difference) -> dict[str, Any]:
        return {
            "inForce": difference.in_force,
            "verdict": difference.verdict,
            "hookRefs": _one_line(difference.hook_refs),
            "count": self.findings.differences[difference],
            "calls": self._calls_as_json(difference),
        }

    def _calls_as_json(self, name: ByHook | Difference) -> Iterator["_RawJson"]:
        return (_one_line({"verdict": name.verdict, **self._cleaned(call)}) for call in self.findings.calls(name))

    def _print_calls(self, name: ByHook | Difference, count: int, *, show_all: bool) -> None:
        if show_all:
            for call in self.findings.calls(name):
                _print_whole(self._cleaned(call))
        else:
            latest = self.findings.latest(name, _MOST_SHOWN)
            for each in latest:
                _print_brief(self._cleaned(each.call), each.times)
            if more := count - sum(each.times for each in latest):
                click.secho(f"{_INDENT}and {more:,} more, which --all shows", dim=True)
        say()

    def _print_totals(self) -> None:
        findings = self.findings
        agents = Counter(transcript.agent for transcript in self.transcripts)
        sources = counted(len(self.transcripts), "transcript")
        if agents:
            sources += f" ({', '.join(f'{agent} {count:,}' for agent, count in agents.items())})"
        counts = [f"{count:,} {_WORDINGS[each].in_total}" for each in VERDICTS if (count := findings.verdicts[each])]
        total = f"{counted(findings.verdicts.total(), 'call')} in {sources}"
        say(f"{total}: {', '.join(counts)}." if counts else f"{total}.")
        if self.is_compared and not findings.differences:
            say("No call's verdict differs from that of the Catalog in force.")
        if findings.copies:
            say(f"Left out {counted(findings.copies, 'call')} that another transcript has too.")
        fired = {name.hook_ref for name in findings.by_hook}
        if quiet := len(self.rules.hooks.keys() - fired):
            say(f"{counted(quiet, 'Hook')} had nothing against any call.")
        if others := len(self.rules.other_hooks):
            say(f"Did not try {counted(others, 'Hook')} of other Events than tool_call.")


def warn_of_unreadable(findings: Findings, cleaner: CallCleaner) -> None:
    if not findings.unreadable_count:
        return
    for each in findings.unreadable[:_MOST_SHOWN]:
        place = each.file if each.line is None else f"{each.file}: line {each.line}"
        complain("warning", f"{place}: {shortened(cleaner.clean(each.reason))}")
    whole_files = any(each.line is None for each in findings.unreadable)
    what = counted(findings.unreadable_count, "line")
    if whole_files:
        what += " or file" if findings.unreadable_count == 1 else " or files"
    complain("warning", f"Left out {what} that could not be read.")


class _RawJson(str):
    """A value's JSON, to be written as it is."""


def _one_line(value: object) -> _RawJson:
    return _RawJson(json.dumps(value))


def _json_pieces(value: object, indent: str = "") -> Iterator[str]:
    """Indented JSON. Unlike `json.dump`, it writes an iterator's items as they come, and so holds none of them."""
    if not isinstance(value, dict | list | Iterator):
        yield value if isinstance(value, _RawJson) else json.dumps(value)
        return
    is_object = isinstance(value, dict)
    items = value.items() if isinstance(value, dict) else enumerate(value)
    yield "{" if is_object else "["
    separator = ""
    for key, item in items:
        yield f"{separator}\n{indent}  " + (f"{json.dumps(key)}: " if is_object else "")
        yield from _json_pieces(item, f"{indent}  ")
        separator = ","
    yield (f"\n{indent}" if separator else "") + ("}" if is_object else "]")


def _lead(call: dict[str, Any]) -> str:
    day = printable(call["time"] or "")[:10]
    return f"{_INDENT}{call['id'][:SHORT_ID]}  {day:<10}  {call['agent']:<8}  "


def _print_brief(call: dict[str, Any], times: int) -> None:
    lead = _lead(call)
    repeats = f"  ({times:,} times)" if times > 1 else ""
    room = shutil.get_terminal_size((120, 24)).columns - len(lead) - len(repeats)
    text = fitted(f"{call['toolName']}: {subject_of(call['input'])}", room)
    click.echo(click.style(lead, dim=True) + text + click.style(repeats, dim=True))


def _print_whole(call: dict[str, Any]) -> None:
    click.secho(_lead(call) + printable(f"{call['transcript']}:{call['line']}"), dim=True)
    for line in block(f"{shortened(call['toolName'])}: ", subject_of(call["input"])):
        click.echo(_INDENT + line)
