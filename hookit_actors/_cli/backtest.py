"""`hookit backtest`."""

import contextlib
import json
import os
import re
import sqlite3
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import attrs
import click

from hookit_actors import CatalogError, Engine, EngineError, EventError
from hookit_actors._catalog.catalog import without
from hookit_actors._catalog.in_force import InForce, load_in_force, load_named, merge_as_saved
from hookit_actors._cli import options
from hookit_actors._cli.backtesting.cases import case_of
from hookit_actors._cli.backtesting.cleaning import CallCleaner
from hookit_actors._cli.backtesting.findings import Findings
from hookit_actors._cli.backtesting.judge import IdentifiedCall, Judge, JudgedCall, identify
from hookit_actors._cli.backtesting.report import SHORT_ID, BacktestReport, warn_of_unreadable
from hookit_actors._cli.backtesting.rules import Rules
from hookit_actors._cli.cases import folder_with_cases
from hookit_actors._cli.catalogs import chosen_entries, open_in_force
from hookit_actors._cli.terminal import complain
from hookit_actors._model.entries import placement
from hookit_actors._model.text import quoted
from hookit_actors.hosts.agents._table import AGENTS, transcript_readers
from hookit_actors.hosts.agents._transcripts.finding import find_transcripts, named_transcripts
from hookit_actors.hosts.agents._transcripts.lines import LinesTranscript
from hookit_actors.hosts.agents._transcripts.records import Transcript, Unreadable, is_inside

_LONG_WORK_BYTES = 2 * 2**20
_PROGRESS_STEPS = 500
_QUEUE_SECONDS = 3600  # No agent waits for the answer, so a busy machine must not make a call fail.
_CALL_ID = re.compile(f"[0-9a-f]{{{SHORT_ID},}}")


@attrs.frozen(kw_only=True)
class _UnderTest:
    """What is tested, and where."""

    rules: Rules
    rules_in_force: Rules | None
    """None if there is nothing to compare with: they are what is tested, or their files are broken."""

    redact_patterns: Sequence[str]
    project: str

    cases_folder: str
    """Where `hookit test` runs the cases."""


def _choose_what_to_test(
    configs: Sequence[str], sources: options.Sources, enable: Sequence[str], cwd: str
) -> _UnderTest:
    if configs or sources:
        tested = open_in_force(configs, cwd, sources)
        in_force = _in_force_unless_broken(cwd)
    else:
        in_force = load_in_force(cwd, remember=False)
        tested = _as_saved(in_force, cwd)
        if tested is not in_force:
            in_force = _approved_part(in_force)
    rules = Rules(tested, chosen_entries(tested.catalog, enable, sources, tested.required))
    rules_in_force = Rules(in_force) if in_force else rules
    is_own_choice = bool(configs or sources or enable) or tested is not in_force
    return _UnderTest(
        rules=rules,
        rules_in_force=rules_in_force if in_force and is_own_choice else None,
        redact_patterns=[*rules.redact_patterns(), *rules_in_force.redact_patterns()],
        project=_project(in_force or tested),
        cases_folder=os.path.realpath(folder_with_cases(cwd, (in_force or tested).project_folders)),
    )


def _in_force_unless_broken(cwd: str) -> InForce | None:
    try:
        return load_in_force(cwd, remember=False)
    except CatalogError as error:
        complain("notice", f"The Catalog in force is broken, so there is nothing to compare with: {error.problems[0]}")
        return None


def _as_saved(in_force: InForce, cwd: str) -> InForce:
    """Nothing of a project file is run, so it can be tried before it is approved."""
    if not in_force.awaiting_approval:
        complain("notice", *in_force.notices)
        return in_force
    for folder in in_force.awaiting_approval:
        complain("notice", f"Trying the project file of {folder} as it is saved. `hookit trust` puts it in force.")
    as_saved = load_named(cwd, lambda merger: merge_as_saved(merger, cwd))
    complain("notice", *as_saved.notices)
    return as_saved


def _approved_part(in_force: InForce) -> InForce:
    """What to compare an edit with. Its new refusals are in force already, but they are what the author asks about."""
    unapproved = {hook.ref for hook in in_force.catalog.enabled_hooks() if placement(hook).is_unapproved}
    return attrs.evolve(in_force, catalog=without(in_force.catalog, unapproved))


def _project(in_force: InForce) -> str:
    """The nearest folder with a project file, unless the top of the git work tree is nearer."""
    folders = list(in_force.project_folders[-1:])
    if not folders or os.path.exists(os.path.join(in_force.project, ".git")):
        folders.append(in_force.project)
    return os.path.realpath(max(folders, key=len))


def _transcripts(paths: Sequence[Path], cwd: str, project: str, findings: Findings) -> list[Transcript]:
    found: list[Transcript] = [each for path in paths for each in named_transcripts(path, cwd)]
    for each in () if paths else find_transcripts(project):
        if isinstance(each, Unreadable):
            findings.add_unreadable(each)
        else:
            found.append(each)
    if unplaced := [each.file for each in found if isinstance(each, LinesTranscript) and each.is_directory_assumed]:
        which = f"{unplaced[0]} and others do" if len(unplaced) > 1 else f"{unplaced[0]} does"
        complain("notice", f"{which} not say where the session ran. It is taken to have run in {cwd}.")
    if not found:
        complain("notice", f"No agent has a transcript of a session in {project}. Name any that are kept elsewhere.")
    return list({transcript.file.resolve(): transcript for transcript in found}.values())


@contextlib.contextmanager
def _progress(size: int) -> Iterator[Callable[[int], None]]:
    is_hidden = size < _LONG_WORK_BYTES or not sys.stderr.isatty()
    steps = size // _PROGRESS_STEPS + 1
    with click.progressbar(
        length=size, label="Replaying", file=sys.stderr, hidden=is_hidden, update_min_steps=steps
    ) as bar:
        yield bar.update
        bar.update(size)  # The transcripts' own steps may fall short of it.


def _calls(transcripts: Sequence[Transcript], findings: Findings, project: str) -> Iterator[IdentifiedCall]:
    directory = project
    outside = None
    with _progress(sum(os.path.getsize(each.file) for each in transcripts)) as advance:
        for each in (each for transcript in transcripts for each in transcript.read(advance)):
            if isinstance(each, Unreadable):
                findings.add_unreadable(each)
                continue
            if outside is None and each.directory != directory:
                directory = each.directory
                outside = None if is_inside(directory, project) else directory
            call = identify(each)
            if findings.is_first_sight(call):
                yield call
    if outside:
        complain("notice", f"Sessions outside this project, such as in {outside}, are judged as if it stood there.")


def _judged(judge: Judge, calls: Iterator[IdentifiedCall], findings: Findings) -> Iterator[JudgedCall]:
    for each in judge.judge(calls):
        if isinstance(each, Unreadable):
            findings.add_unreadable(each)
        else:
            yield each


def _pick(calls: Iterator[IdentifiedCall], ids: Sequence[str]) -> Iterator[IdentifiedCall]:
    wanted = tuple(ids)
    picked = {call.id: call for call in calls if call.id.startswith(wanted)}
    for id in wanted:
        if not any(each.startswith(id) for each in picked):
            raise EventError(f"--case: no call in these transcripts has the id {id}")
    return iter(picked.values())


def _call_ids(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> Sequence[str]:
    for value in values:
        if not _CALL_ID.fullmatch(value):
            raise click.BadParameter(f"{quoted(value)} is not a call's id, which the report shows before each call")
    return values


@contextlib.contextmanager
def _open_findings() -> Iterator[Findings]:
    try:
        with contextlib.closing(Findings()) as findings:
            yield findings
    except sqlite3.Error as error:
        raise EngineError(f"the findings cannot be kept in the temporary folder: {error}") from error


@click.command(epilog=f"It reads the transcripts of: {', '.join(AGENTS[name] for name in transcript_readers())}.")
@options.config_option
@options.source_option
@options.enable_option
@options.cwd_option
@click.option("--all", "show_all", is_flag=True, help="Show every call in full, with its place in the transcript.")
@click.option(
    "--case", "case_ids", multiple=True, metavar="ID", callback=_call_ids, help="Print this call as a test case."
)
@click.option("--expect", type=click.Choice(["pass", "block", "ask", "warn"]), help="What that case should expect.")
@options.json_option
@click.argument("paths", nargs=-1, metavar="[TRANSCRIPT]...", type=click.Path(exists=True, path_type=Path))
def backtest(
    configs: Sequence[str],
    sources: options.Sources,
    enable: Sequence[str],
    cwd: str,
    show_all: bool,
    case_ids: Sequence[str],
    expect: str | None,
    as_json: bool,
    paths: Sequence[Path],
) -> None:
    """Try Hooks on the tool calls that agents have already made.

    Shows for each Hook the calls that it would have stopped, and what differs from the Catalog in force. With no
    TRANSCRIPT, it finds this project's.

    It runs nothing. A Hook that needs its when, shell or actor is reported as "would be consulted".

    \b
    Examples:
      hookit backtest
      hookit backtest --config stricter.json
      hookit backtest --case 3fa9c2d1 --expect pass >> .pi/hookit-tests/past.jsonl
    """
    if expect and not case_ids:
        raise click.UsageError("--expect is for --case")
    subject = _choose_what_to_test(configs, sources, enable, cwd)
    all_rules = [subject.rules]
    if subject.rules_in_force and subject.rules_in_force.here != subject.rules.here:
        all_rules.append(subject.rules_in_force)
    cwd = os.path.realpath(cwd)

    # An empty PIHOOKIT_LOG_ENV keeps the Engine from writing a file for each call.
    engine = Engine(base_env={**os.environ, "PIHOOKIT_LOG_ENV": ""}, max_queue_time=_QUEUE_SECONDS)
    with engine, _open_findings() as findings:
        transcripts = _transcripts(paths, cwd, subject.project, findings)
        calls = _calls(transcripts, findings, subject.project)
        judge = Judge(engine, all_rules, subject.project)
        cleaner = CallCleaner(engine, subject.redact_patterns, subject.project)
        if case_ids:
            for judged in _judged(judge, _pick(calls, case_ids), findings):
                case = case_of(judged, cleaner, expect=expect, cwd=subject.cases_folder, project=subject.project)
                click.echo(json.dumps(case))
        else:
            for judged in _judged(judge, calls, findings):
                findings.add(judged)
            report = BacktestReport(
                findings=findings,
                rules=subject.rules,
                transcripts=transcripts,
                cleaner=cleaner,
                is_compared=subject.rules_in_force is not None,
            )
            if as_json:
                report.print_json()
            else:
                report.print_text(show_all=show_all)
        warn_of_unreadable(findings, cleaner)
