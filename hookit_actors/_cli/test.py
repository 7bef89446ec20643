"""`hookit test`."""

import itertools
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from xml.etree import ElementTree

import attrs
import click

from hookit_actors import CatalogError, HookRow, Outcome
from hookit_actors._catalog.files import write_text
from hookit_actors._cli import options
from hookit_actors._cli.cases import CASES_DIRECTORY, Case, differences, read_cases
from hookit_actors._cli.terminal import counted, say, say_json
from hookit_actors._cli.trial import Trial
from hookit_actors._model.text import printable


@attrs.frozen
class _Result:
    case: Case
    differences: list[str]
    seconds: float
    fired: set[str]  # the Hooks that it made fail, and those that cannot fail whose Action it selected


def _fired(trial: Trial, outcome: Outcome) -> set[str]:
    rows = outcome.report.rows if outcome.report else ()
    unfinished = {result.hook_ref for result in outcome.results if result.cause}
    cannot_fail = {hook.ref for hook in trial.hooks if hook.shell == "true"}
    fired = (row for row in rows if (not row.passed if isinstance(row, HookRow) else row.hook_ref in cannot_fail))
    return {row.hook_ref for row in fired} - unfinished


def _run(trial: Trial, cases: Sequence[Case]) -> Iterator[_Result]:
    for case in cases:
        started = time.monotonic()
        outcome = trial.evaluate(case.line)
        trial.forget(None)
        yield _Result(case, list(differences(case.expect, outcome)), time.monotonic() - started, _fired(trial, outcome))
    trial.forget(*(case.line.session for case in cases))


def _report(file: str, results: Sequence[_Result]) -> None:
    failures = [result for result in results if result.differences]
    mark = click.style("✗", fg="red") if failures else click.style("✓", fg="green")
    click.echo(f"{mark} {printable(file)}  " + click.style(counted(len(results), "case"), dim=True))
    for result in failures:
        click.echo("    " + click.style(printable(f"line {result.case.line.number}: {result.case.name}"), bold=True))
        for difference in result.differences:
            say(f"      {difference}")


def _junit(by_file: dict[str, list[_Result]]) -> str:
    def element(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
        return ElementTree.SubElement(parent, tag, {key: printable(value) for key, value in attributes.items()})

    root = ElementTree.Element("testsuites")
    for file, results in by_file.items():
        failures = sum(bool(result.differences) for result in results)
        suite = element(root, "testsuite", name=file, tests=len(results), failures=failures, errors=0)
        for result in results:
            case, seconds = result.case, f"{result.seconds:.3f}"
            node = element(suite, "testcase", classname=file, name=case.name, line=case.line.number, time=seconds)
            if result.differences:
                failure = element(node, "failure", message=result.differences[0])
                failure.text = "\n".join(map(printable, result.differences))
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode")
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + re.sub("[\ufffe\uffff]", "\ufffd", text) + "\n"


def _as_json(result: _Result) -> dict[str, Any]:
    case = result.case
    verdict = {"passed": not result.differences, "differences": result.differences}
    return {"file": case.file, "line": case.line.number, "name": case.name, **verdict}


@click.command()
@options.config_option
@options.source_option
@options.enable_option
@options.cwd_option
@options.actor_option
@options.json_option
@click.option("--junit", metavar="FILE", help="Also write the results to this file as JUnit XML.")
@click.argument("files", nargs=-1)
def test(
    configs: Sequence[str],
    sources: options.Sources,
    enable: Sequence[str],
    cwd: str,
    actors: dict[str, Callable[[], Any]],
    as_json: bool,
    junit: str | None,
    files: Sequence[str],
) -> None:
    """Run Events that have an expected outcome.

    FILES are JSON Lines files or directories of them; .pi/hookit-tests if left out. Exits with 0 if every case passed,
    1 if some failed, and 2 if the cases could not be run.

    \b
    A case:
      {"event": "tool_call", "toolName": "read", "input": {"path": ".env"}, "expect": "block"}

    \b
    Examples:
      hookit test
      hookit test --config .pi/hookit.json --junit report.xml
      hookit test --source acme/policies=. tests
    """
    catalog = options.open_catalog(configs, cwd, sources)
    if catalog.notices:
        raise CatalogError("The cases would not test that file. Approve it, or pass --config .pi/hookit.json.")
    usual = os.path.normpath(os.path.join(cwd, CASES_DIRECTORY))
    if not files and not os.path.exists(usual):
        raise click.UsageError(f"name the files of cases, or put them in {printable(usual)} as *.jsonl")
    cases = read_cases(files or [usual], catalog)
    trial = Trial(catalog, options.choice(catalog, enable, sources), cwd, actors)
    by_file: dict[str, list[_Result]] = {}
    with trial.engine:
        for file, group in itertools.groupby(cases, lambda case: case.file):
            by_file[file] = list(_run(trial, list(group)))
            if not as_json:
                _report(file, by_file[file])
    results = [result for group in by_file.values() for result in group]
    failed = sum(bool(result.differences) for result in results)
    fired = {ref for result in results for ref in result.fired}
    untested = [hook.ref for hook in trial.hooks if hook.ref not in fired]
    if junit:
        write_text(junit, _junit(by_file))
    if as_json:
        counts = {"passed": len(results) - failed, "failed": failed}
        say_json({**counts, "neverFailed": untested, "cases": [_as_json(result) for result in results]})
    else:
        say()
        say(f"{counted(len(results), 'case')}: {len(results) - failed} passed, {failed} failed.")
        if untested:
            say(f"No case made these enabled Hooks fail: {', '.join(untested)}")
    raise SystemExit(int(failed > 0))
