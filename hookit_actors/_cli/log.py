"""`hookit log`."""

import json
import os
import time
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

import click
from click.core import ParameterSource

from hookit_actors._catalog.files import agent_directory
from hookit_actors._catalog.stamps import Stamps
from hookit_actors._catalog.worktrees import work_tree_top
from hookit_actors._cli import log_json, log_text, options
from hookit_actors._cli.terminal import complain, counted, require_consent, say, say_json
from hookit_actors._model.text import printable, quoted, suggestion
from hookit_actors.stock._history.entries import Entry, project_key
from hookit_actors.stock._history.files import FILE_NAME, HistoryFiles
from hookit_actors.stock._history.reader import HistoryQuery, Reader

_EVERY_PROJECT = "all"
_CHANGES = ("clear", "off", "on")


def _since(_context: click.Context, _option: click.Parameter, value: str | None) -> float:
    if value is None:
        return 0.0
    if (seconds := options.span_seconds(value.strip().lower().removesuffix(" ago"))) is not None:
        return time.time() - seconds
    try:
        return datetime.fromisoformat(value.strip()).timestamp()
    except (ValueError, OverflowError):
        message = f"{quoted(value)} is neither a span such as 30m, 1h, 7d or 2w, nor a time such as 2026-03-01T14:00"
        raise click.BadParameter(message) from None


@click.command()
@click.option("--since", metavar="WHEN", callback=_since, help="Only from then on: 30m, 1h, 7d, 2w, or a date.")
@click.option("--hook", "hooks", multiple=True, metavar="REF", help="Only this Hook; its last name will do.")
@click.option("--agent", "agents", multiple=True, metavar="NAME", help="Only this agent, as `hookit setup` names it.")
@click.option("--project", default=".", metavar="DIR", help="Another project, by its folder or its name, or `all`.")
@click.option("--all", "passes", is_flag=True, help="Show what passed too.")
@click.option("--follow", "-f", is_flag=True, help="Go on, and show each as it happens.")
@click.option("--summary", is_flag=True, help="For each Hook, how often it fired and what it cost.")
@options.json_option
@click.option(
    "--file",
    type=click.Path(dir_okay=False),
    callback=options.not_empty,
    help="Use this history, in place of the agents'.",
)
@click.option("--clear", is_flag=True, help="Delete the history of every project.")
@click.option("--off", is_flag=True, help="Stop recording.")
@click.option("--on", is_flag=True, help="Record again.")
@options.yes_option
def log(
    *,
    since: float,
    hooks: Sequence[str],
    agents: Sequence[str],
    project: str,
    passes: bool,
    follow: bool,
    summary: bool,
    as_json: bool,
    file: str | None,
    clear: bool,
    off: bool,
    on: bool,
    yes: bool,
) -> None:
    """Show what the Hooks have done.

    By default: all that they stopped, asked about, changed, warned of or logged in this project, the oldest first.

    \b
    Examples:
      hookit log --since 1h
      hookit log --hook no-force-push --project all
      hookit log --summary --since 7d
      hookit log --all --follow
    """
    _check_combination()
    files = HistoryFiles(file or agent_directory() / FILE_NAME)
    reader = Reader(files)
    if clear or off or on:
        if clear and file:
            reader.agents()  # This raises for a file that is no history, so that a slip deletes nothing else.
        _change(files, clear=clear, off=off, on=on, yes=yes)
        return
    if file and not follow and not files.database.exists():
        raise click.BadParameter(f"{quoted(file, 400)} does not exist", param_hint="--file")
    if files.is_off():
        complain("notice", "The history is switched off. `hookit log --on` records again.")

    agents = [agent.lower() for agent in agents]
    query = HistoryQuery(
        since=since, hooks=hooks, agents=agents, project_keys=_project_keys(project, reader), passes=passes
    )
    _check_names(query, reader)
    if summary:
        _say_summary(reader, query, as_json=as_json)
        return
    entries = reader.follow(query) if follow else reader.entries(query)
    if as_json:
        for entry in entries:
            click.echo(json.dumps(log_json.entry(entry)))
    elif not _say_entries(entries, query):
        say(_why_nothing(reader, query))


def _check_combination() -> None:
    """`--clear --since 1d` looks as if it cleared a part, and must not clear the whole."""
    context = click.get_current_context()
    given = {
        option.name: option.opts[0]
        for option in context.command.params
        if option.name and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE
    }
    changes = [flag for name, flag in given.items() if name in _CHANGES]
    others = [flag for name, flag in given.items() if name not in (*_CHANGES, "file", "yes")]
    if changes and others:
        raise click.UsageError(f"{changes[0]} is for the whole history, and takes no {others[0]}.")
    for first, second in (("off", "on"), ("summary", "follow")):
        if first in given and second in given:
            raise click.UsageError(f"Choose one of {given[first]} and {given[second]}.")


def _change(files: HistoryFiles, *, clear: bool, off: bool, on: bool, yes: bool) -> None:
    question = f"Delete the history of every project, in {printable(files.database)}?"
    if clear:
        require_consent(question, yes=yes)
    if off:
        files.switch_off()
        say("The history is off." if clear else "The history is off. `hookit log --clear` deletes what it holds.")
    if clear:
        files.clear()
        say("The history is cleared.")
    if on:
        files.switch_on()
        say("The history is on.")


def _project_keys(given: str, reader: Reader) -> list[str]:
    if given == _EVERY_PROJECT:
        return []
    folder = Path(os.path.realpath(os.path.expanduser(given)))
    if folder.is_dir():
        # An embedded Engine's project may be any folder. An agent's is the top of the work tree.
        return [project_key(folder), project_key(work_tree_top(folder, Stamps()) or folder)]
    projects = reader.projects()
    deleted = project_key(folder)
    keys = [each.key for each in projects if each.key == deleted or os.path.basename(each.path) == given]
    if not keys:
        advice = suggestion(given, [_EVERY_PROJECT, *(os.path.basename(each.path) for each in projects)])
        message = f"{quoted(given)} is neither a folder nor a project in the history{advice}"
        raise click.BadParameter(message, param_hint="--project")
    return keys


def _check_names(query: HistoryQuery, reader: Reader) -> None:
    """A misspelt name would look like a Hook that never fired."""
    refs = reader.hook_refs() if query.hooks else []
    for hook in query.hooks:
        if not any(f"/{ref}".endswith(f"/{hook}") for ref in refs):
            known = refs if "/" in hook else [ref.rpartition("/")[2] for ref in refs]
            complain("notice", f"The history has no Hook {quoted(hook)}{suggestion(hook, known) or '.'}")
    agents = reader.agents() if query.agents else []
    for agent in query.agents:
        if agent not in map(str.lower, agents):
            complain("notice", f"The history has no agent {quoted(agent)}{suggestion(agent, agents) or '.'}")


def _say_entries(entries: Iterable[Entry], query: HistoryQuery) -> int:
    """Returns how many there were."""
    formatter = log_text.EntryFormatter(passes=query.passes)
    count = 0
    for entry in entries:
        click.echo("\n".join(formatter.lines(entry)))
        count += 1
    return count


def _say_summary(reader: Reader, query: HistoryQuery, *, as_json: bool) -> None:
    summaries = reader.summary(query)
    if as_json:
        say_json({"hooks": [log_json.summary(each) for each in summaries]})
    elif summaries:
        click.echo("\n".join(log_text.summary_lines(summaries)))
    else:
        say(_why_nothing(reader, query._replace(passes=True)))


def _why_nothing(reader: Reader, query: HistoryQuery) -> str:
    if not reader.count(HistoryQuery(passes=True)):
        return "The history is empty. It fills as Hooks apply in the agents that `hookit setup` has set up."
    sentences = ["Nothing to show."]
    if passed := reader.count(query._replace(passes=True)):
        sentences.append(f"--all shows {counted(passed, 'Event')} that passed.")
    if earlier := reader.count(query._replace(since=0.0)):
        sentences.append(f"Without --since it shows {earlier} from earlier.")
    if elsewhere := reader.count(query._replace(project_keys=())):
        sentences.append(f"--project all shows {elsewhere} from other projects.")
    return " ".join(sentences)
