"""`hookit pi`."""

import os

import click

from hookit_actors._catalog.files import agent_directory
from hookit_actors._model.text import printable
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
    click.echo(f"Installed {printable(_launcher.install(agent_directory()))}")
    click.echo("Start Pi, or /reload it, and open /hooks.")


@pi.command()
def uninstall() -> None:
    """Take the extension out of Pi.

    Catalogs and approvals stay.

    \b
    Examples:
      hookit pi uninstall
    """
    removed = _launcher.uninstall(agent_directory())
    click.echo(f"Removed {printable(removed)}" if removed else "The extension is not installed.")
