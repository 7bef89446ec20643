"""`hookit server`."""

import click

from hookit_actors._cli import options
from hookit_actors._cli.terminal import counted, say, say_json
from hookit_actors.hosts.agents._server import control

_NOT_RUNNING = "The server is not running. An agent's next call starts it."


@click.group()
def server() -> None:
    """Manage the server that answers the agents.

    It starts by itself with an agent's first call, and ends when it has been idle for half an hour.

    \b
    Examples:
      hookit server status
      hookit server stop
    """


@server.command()
@options.json_option
def status(as_json: bool) -> None:
    """Say whether the server runs, and list its sessions.

    Exits 1 if it does not run.

    \b
    Examples:
      hookit server status
    """
    state = control.status()
    if as_json:
        say_json({"running": state is not None, **(state or {})})
    elif state is None:
        say(_NOT_RUNNING)
    else:
        sessions = state["sessions"]
        count = counted(len(sessions), "session")
        say(f"Running as process {state['pid']} for {state['uptimeSeconds']} s, with {count}.")
        for session in sessions:
            say(f"  {session['agent']:<9}{session['id']}  {session['directory']}")
    if state is None:
        raise click.exceptions.Exit(1)


@server.command()
def stop() -> None:
    """Stop the server, even one that hangs.

    Calls that it is judging are blocked. The agents stay guarded, since their next call starts a new one.

    \b
    Examples:
      hookit server stop
    """
    pid = control.stop()
    say(_NOT_RUNNING if pid is None else f"Stopped the server (process {pid}).")
