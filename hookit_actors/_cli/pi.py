"""`hookit pi`."""

import os

import click

from hookit_actors._catalog.files import agent_directory
from hookit_actors._model.text import printable
from hookit_actors.hosts.agents._pi.setup import REGISTRATION
from hookit_actors.hosts.pi import _launcher


@click.group()
def pi() -> None:
    """Guard the Pi coding agent.

    \b
    Examples:
      hookit pi install
      pi -e "$(hookit pi path)"
    """


@pi.command()
def path() -> None:
    """Print the extension's file, for `pi -e`.

    The file names this installation's Python, and is kept in Pi's agent directory.

    \b
    Examples:
      pi -e "$(hookit pi path)"
    """
    click.echo(os.fsencode(_launcher.standalone(agent_directory())))


@pi.command()
def install() -> None:
    """Make Pi load the extension in every session.

    Run it again after moving this installation or changing its Python.

    \b
    Examples:
      hookit pi install
    """
    extension = REGISTRATION.change(managed=False, remove=False)
    for change in (REGISTRATION.launcher_change(extension.path, remove=False), extension):
        if change.alters:
            change.apply()
    click.echo(f"Installed {printable(extension.path)}")
    click.echo("Start Pi, or /reload it, and open /hooks.")


@pi.command()
def uninstall() -> None:
    """Take the extension out of Pi.

    Catalogs and approvals stay.

    \b
    Examples:
      hookit pi uninstall
    """
    extension = REGISTRATION.change(managed=False, remove=True)
    for change in (extension, REGISTRATION.launcher_change(extension.path, remove=True)):
        if change.alters:
            change.apply()
    click.echo(f"Removed {printable(extension.path)}" if extension.alters else "The extension is not installed.")
