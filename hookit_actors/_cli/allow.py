"""`hookit allow`."""

import contextlib
from datetime import datetime

import click

from hookit_actors import HookitError
from hookit_actors._catalog.files import agent_directory
from hookit_actors._catalog.in_force import project_of
from hookit_actors._cli import options
from hookit_actors._cli.terminal import counted, require_consent, say
from hookit_actors._model.text import printable, quoted, shortened
from hookit_actors.hosts._core.allowances import (
    LONGEST_SECONDS,
    AllowanceStore,
    StoppedCall,
    allowance_for,
    describe,
    local_user,
)
from hookit_actors.hosts._core.engine import STATE_FILE

_MOST_LISTED = 10


def _seconds(_context: click.Context, _option: click.Parameter, value: str | None) -> float | None:
    if value is None:
        return None
    seconds = options.span_seconds(value)
    if not seconds:
        raise click.BadParameter(f"{quoted(value)} is no span such as 30m or 1h")
    if seconds > LONGEST_SECONDS:
        raise click.BadParameter("a day is the longest. To switch a Hook off for good, use `hookit disable`")
    return seconds


@click.command()
@click.argument("id", required=False, callback=options.not_empty)
@click.option(
    "--for",
    "seconds",
    metavar="SPAN",
    callback=_seconds,
    help="Allow all that its Hooks would stop in this project, for 30m, 1h or up to 1d.",
)
@click.option("--list", "show", is_flag=True, help="Show what is allowed, and the latest stopped calls.")
@click.option("--revoke", is_flag=True, help="End all that is allowed in this project.")
@options.yes_option
@options.cwd_option
def allow(*, id: str | None, seconds: float | None, show: bool, revoke: bool, yes: bool, cwd: str) -> None:
    """Let a call that Hooks have stopped through, once.

    With no ID, that is this project's last stopped call. The agent must try it again within an hour.
    You can also send `hookit allow` to the agent, as a prompt.

    \b
    Examples:
      hookit allow
      hookit allow 3f9a --for 1h
      hookit allow --revoke
    """
    if sum([show, revoke, bool(id or seconds)]) > 1:
        raise click.UsageError("--list and --revoke each stand alone, with no ID or --for.")
    project = project_of(cwd)
    with contextlib.closing(AllowanceStore(agent_directory() / STATE_FILE)) as store:
        if show:
            _show(store, project)
        elif revoke:
            count = store.revoke(project)
            say(f"Revoked {counted(count, 'allowance')}." if count else "Nothing was allowed in this project.")
        else:
            _allow(store, project, _stopped_call(store, project, id), seconds=seconds, yes=yes)


def _stopped_call(store: AllowanceStore, project: str, id: str | None) -> StoppedCall:
    calls = [call for call in store.stopped_calls(project) if id is None or call.id == id.lower()]
    if not calls:
        which = "No call" if id is None else f"No call with the id {quoted(id)}"
        raise HookitError(f"{which} was stopped in {printable(project)} in the last day. --cwd names another project.")
    return calls[-1]


def _allow(store: AllowanceStore, project: str, call: StoppedCall, *, seconds: float | None, yes: bool) -> None:
    first_line, *more_lines = call.text.split("\n")
    say(f"Call        {first_line}")
    for line in more_lines:
        say(f"            {line}")
    say(f"In          {call.folder}")
    say(f"Stopped by  {', '.join(call.hooks)}, at {datetime.fromtimestamp(call.stopped_at):%H:%M}")
    allowance_for(call, by=None, seconds=seconds)  # A person is not asked about what cannot be allowed.
    question = "Allow it once?" if seconds is None else "Allow all that these Hooks would stop in this project?"
    require_consent(question, yes=yes, otherwise="Nothing is allowed.")
    allowance = allowance_for(call, by=local_user(), seconds=seconds)
    store.add(project, allowance)
    say(describe(allowance))
    say("Tell the agent to try again.")


def _show(store: AllowanceStore, project: str) -> None:
    allowances = store.allowances(project)
    for allowance in allowances:
        say(describe(allowance))
    if not allowances:
        say("Nothing is allowed in this project.")
    if calls := [call for call in store.stopped_calls(project) if not call.obstacle]:
        click.secho("\nID    Stopped  Call", bold=True)
        for call in calls[-_MOST_LISTED:]:
            say(f"{call.id}  {datetime.fromtimestamp(call.stopped_at):%H:%M}    {shortened(call.text)}")
