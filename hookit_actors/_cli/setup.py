"""`hookit setup`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click

from hookit_actors import HookitError
from hookit_actors._cli import options
from hookit_actors._cli.server import stop_servers
from hookit_actors._cli.terminal import complain, require_consent, say
from hookit_actors._model.text import printable
from hookit_actors.hosts.agents import _table
from hookit_actors.hosts.agents._setup import launcher, leftovers
from hookit_actors.hosts.agents._setup.changes import CannotEdit, FileChange
from hookit_actors.hosts.agents._setup.command import CLIENT
from hookit_actors.hosts.agents._setup.registration import Registration

REGISTRATIONS = _table.registrations()
AGENTS_EPILOG = f"AGENT is one of: {', '.join(REGISTRATIONS)}."
agents_argument = click.argument("agents", nargs=-1, metavar="[AGENT]...", type=click.Choice(list(REGISTRATIONS)))


class _SetupPlan(NamedTuple):
    registration: Registration
    hooks: FileChange
    launcher: FileChange | None
    skill: FileChange | None

    @property
    def changes(self) -> list[FileChange]:
        return [change for change in (self.hooks, self.launcher, self.skill) if change and change.alters]


def chosen_agents(names: Sequence[str]) -> list[Registration]:
    """Those that were named, or else those that are installed."""
    if names:
        return [REGISTRATIONS[name] for name in dict.fromkeys(names)]
    found = [registration for registration in REGISTRATIONS.values() if registration.is_installed()]
    if not found:
        raise click.ClickException(f"No agent was found. Install one, or name it: {', '.join(REGISTRATIONS)}.")
    return found


@click.command(epilog=AGENTS_EPILOG)
@agents_argument
@options.yes_option
@click.option("--remove", is_flag=True, help="Take hookit out of the agents again.")
@click.option("--managed", is_flag=True, help="Write the agents' managed settings, for every user of this machine.")
def setup(agents: Sequence[str], yes: bool, remove: bool, managed: bool) -> None:
    """Make coding agents obey your Hooks.

    With no AGENT, those that are installed are set up. The change to each agent's settings is shown first,
    and all else in them is kept. Exits 1 if an agent could not be set up.

    \b
    Examples:
      hookit setup
      hookit setup pi --yes
      hookit setup --remove
    """
    registrations = chosen_agents(agents)
    if managed and not agents:
        registrations = _those_with_managed_settings(registrations)
    planned = [_plan(registration, managed=managed, remove=remove) for registration in registrations]
    plans = [plan for plan in planned if plan]
    if managed and not remove and not _is_for_everyone(CLIENT):
        complain("warning", f"Only root should be able to change {CLIENT}, and every user must be able to read it.")
    has_changes = any(plan.changes for plan in plans)
    if has_changes:
        require_consent("Go ahead?", yes=yes)
    applied = [_apply(plan, managed=managed, remove=remove) for plan in plans]
    if has_changes and any(applied) and not remove:
        say("Restart any agent that is running. `hookit doctor` says whether each is guarded in a folder.")
    if remove and any(applied):
        _finish_removal()
    if len(plans) < len(planned) or not all(applied):
        raise click.exceptions.Exit(1)


def _those_with_managed_settings(found: list[Registration]) -> list[Registration]:
    for registration in found:
        if not registration.has_managed_settings:
            complain("notice", f"{registration.title} has no managed settings, so it is left out.")
    chosen = [registration for registration in found if registration.has_managed_settings]
    if not chosen:
        raise click.ClickException("No agent with managed settings was found.")
    return chosen


def _plan(registration: Registration, *, managed: bool, remove: bool) -> _SetupPlan | None:
    """Work out and show what would change. None if the agent cannot be set up."""
    try:
        hooks = registration.change(managed=managed, remove=remove)
        launcher_change = None if managed else registration.launcher_change(hooks.path, remove=remove)
    except (HookitError, OSError) as error:
        complain("error", f"{registration.title}: {error}")
        if isinstance(error, CannotEdit):
            _say_what_to_do_by_hand(error)
        return None
    try:
        skill = None if managed else registration.skill(remove=remove)
    except (HookitError, OSError) as error:
        _say_skill_is_left_alone(registration, error)
        skill = None
    plan = _SetupPlan(registration, hooks, launcher_change, skill)
    _show(plan, managed=managed, remove=remove)
    return plan


def _say_what_to_do_by_hand(error: CannotEdit) -> None:
    if error.by_hand is None:
        say("Mend that and run this again, or edit the file by hand: our entries name hookit.")
        return
    say("Put this in it by hand, beside what is there, and run this again:")
    for line in error.by_hand.splitlines():
        say(line)


def _show(plan: _SetupPlan, *, managed: bool, remove: bool) -> None:
    if plan.changes:
        click.secho(plan.registration.title, bold=True)
    for change in plan.changes:
        verb = "Create" if change.before is None else "Delete" if change.after is None else "Change"
        say(f"  {verb} {change.path}")
        for line in plan.registration.describe(managed=managed) if change is plan.hooks else ():
            click.secho(f"    {'-' if remove else '+'} {printable(line)}", fg="red" if remove else "green")


def _apply(plan: _SetupPlan, *, managed: bool, remove: bool) -> bool:
    title = plan.registration.title
    try:
        if plan.skill and plan.skill.alters:
            plan.skill.apply()
    except HookitError as error:
        _say_skill_is_left_alone(plan.registration, error)
    try:
        # Entries without their launcher guard nothing, so it comes before them and goes after them.
        if plan.launcher and plan.launcher.alters and not remove:
            plan.launcher.apply()
        remarks = plan.registration.apply(plan.hooks, managed=managed, remove=remove)
        if plan.launcher and plan.launcher.alters and remove:
            plan.launcher.apply()
    except (HookitError, OSError) as error:
        complain("error", f"{title}: {error}")
        return False
    if remove:
        state = "hookit is taken out." if plan.changes else "hookit was not set up."
    else:
        state = "set up." if plan.changes else "already set up."
    say(" ".join([f"{title}: {state}", *remarks]))
    return True


def _say_skill_is_left_alone(registration: Registration, error: Exception) -> None:
    complain("notice", f"{registration.title} gets no skill for writing Hooks: {error}")


def _finish_removal() -> None:
    """Stopping a server blocks the calls that it is judging, so it stays while it guards another agent."""
    if not any(launcher.path(agent).exists() for agent in _table.hosts()):
        stop_servers()
    if stored := leftovers.stored_data():
        say("This stored data is left, and so is each project's .pi/hookit.json. Delete what you no longer want:")
        for path, contents in stored.items():
            say(f"  {path}: {contents}")


def _is_for_everyone(path: Path) -> bool:
    statuses = [os.stat(each) for each in (path, *path.parents)]
    return all(status.st_uid == 0 and status.st_mode & 0o004 for status in statuses)
