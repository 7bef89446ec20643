"""`hookit test`."""

import itertools
import os
from collections.abc import Callable, Collection, Sequence
from typing import Any

import click

from hookit_actors import CatalogError, Hook
from hookit_actors._catalog.files import write_text
from hookit_actors._catalog.in_force import InForce
from hookit_actors._cli import actor_options, candidates, options
from hookit_actors._cli.case_runner import CaseResult, CaseRunner
from hookit_actors._cli.cases import CASES_DIRECTORY, case_files, folder_with_cases, read_cases
from hookit_actors._cli.catalogs import chosen_entries, open_in_force
from hookit_actors._cli.junit import junit_xml
from hookit_actors._cli.terminal import counted, say, say_json
from hookit_actors._model.text import printable


def _usual_directory(folder: str) -> str:
    return os.path.normpath(os.path.join(folder, CASES_DIRECTORY))


def _needs_cases(hook: Hook, in_force: InForce, *, may_react: bool) -> bool:
    """The starter Hooks in `use` have their cases in the package."""
    return hook.ref not in in_force.used and (may_react or hook.event != "hook_result")


def _print_file(file: str, results: Sequence[CaseResult]) -> None:
    failures = [result for result in results if result.differences]
    mark = click.style("✗", fg="red") if failures else click.style("✓", fg="green")
    click.echo(f"{mark} {printable(file)}  " + click.style(counted(len(results), "case"), dim=True))
    for result in failures:
        click.echo("    " + click.style(printable(f"line {result.case.line.number}: {result.case.name}"), bold=True))
        for difference in result.differences:
            say(f"      {difference}")


def _as_json(result: CaseResult) -> dict[str, Any]:
    return {
        "file": result.case.file,
        "line": result.case.line.number,
        "name": result.case.name,
        "passed": not result.differences,
        "differences": result.differences,
    }


def _print_summary(results: Sequence[CaseResult], hooks: Collection[Hook], as_json: bool) -> None:
    failed = sum(bool(result.differences) for result in results)
    passed = len(results) - failed
    fired = {ref for result in results for ref in result.fired}
    untested = [hook.ref for hook in hooks if hook.ref not in fired]
    if as_json:
        say_json({"passed": passed, "failed": failed, "neverFailed": untested, "cases": list(map(_as_json, results))})
        return
    say()
    say(f"{counted(len(results), 'case')}: {passed} passed, {failed} failed.")
    if untested:
        say(f"No case made these enabled Hooks fail: {', '.join(untested)}")


def _report_no_cases(directory: str, as_json: bool, junit: str | None) -> None:
    if junit:
        write_text(junit, junit_xml({}))
    if as_json:
        _print_summary([], [], as_json)
    else:
        say(f"There are no cases. Those for your own Hooks go in {directory}, as *.jsonl.")


@click.command()
@options.config_option
@options.source_option
@options.enable_option
@options.cwd_option
@actor_options.actor_option
@click.option("--no-reactions", is_flag=True, help="Run no reactive Hook, whatever a case expects.")
@options.json_option
@click.option(
    "--junit", metavar="FILE", callback=options.not_empty, help="Also write the results to this file as JUnit XML."
)
@click.argument("files", nargs=-1, shell_complete=candidates.files)
def test(
    configs: Sequence[str],
    sources: options.Sources,
    enable: Sequence[str],
    cwd: str,
    actors: dict[str, Callable[[], Any]],
    no_reactions: bool,
    as_json: bool,
    junit: str | None,
    files: Sequence[str],
) -> None:
    """Run Events that have an expected outcome.

    FILES are JSON Lines files or directories of them; .pi/hookit-tests if left out. Exits with 0 if every case passed
    or the project has none, 1 if some failed, and 2 if the cases could not be run.

    The Hooks' commands run for real. Reactive Hooks, which may send real notifications, run only for a case whose
    "expect" has "effects" or "text".

    \b
    A case:
      {"event": "tool_call", "toolName": "read", "input": {"path": ".env"}, "expect": "block"}

    \b
    Examples:
      hookit test
      hookit test --config .pi/hookit.json --junit report.xml
      hookit test --source acme/policies=. tests
    """
    in_force = open_in_force(configs, cwd, sources)
    usual_folder = folder_with_cases(cwd, in_force.project_folders)
    usual_directory = _usual_directory(usual_folder)
    names_no_other = all(os.path.abspath(file) == os.path.abspath(usual_directory) for file in files)
    if names_no_other and not case_files(usual_directory):
        _report_no_cases(usual_directory, as_json, junit)
        return
    if in_force.held_back:
        raise CatalogError("The cases would not test that file. Approve it, or pass --config .pi/hookit.json.")
    refs = {*in_force.catalog.entries, *(in_force.required.entries if in_force.required else ())}
    if not files:
        cwd = usual_folder  # Their relative paths start there.
        files = [_usual_directory(cwd)]
    cases = read_cases(files, refs)
    enabled = chosen_entries(in_force.catalog, enable, sources, in_force.required)

    results_by_file: dict[str, list[CaseResult]] = {}
    with CaseRunner(in_force, enabled, cwd, actors, may_react=not no_reactions) as runner:
        for file, group in itertools.groupby(cases, lambda case: case.file):
            results_by_file[file] = runner.run_file(list(group))
            if not as_json:
                _print_file(file, results_by_file[file])
    results = [result for group in results_by_file.values() for result in group]
    if junit:
        write_text(junit, junit_xml(results_by_file))
    hooks = [hook for hook in runner.hooks if _needs_cases(hook, in_force, may_react=not no_reactions)]
    _print_summary(results, hooks, as_json)
    raise SystemExit(1 if any(result.differences for result in results) else 0)
