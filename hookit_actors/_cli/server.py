"""`hookit server`."""

import click

from hookit_actors._cli import options
from hookit_actors._cli.terminal import counted, say, say_json
from hookit_actors.hosts.agents._server import control

_NOT_RUNNING = "The server is not running. An agent's next call starts it."


@click.group()
def server() -> None:
    """Manage the server that answers the agents.

    It starts by itself with an agent's first call, and ends when it has been idle for half an hour. An agent in a
    sandbox, with other limits or from another install gets a server of its own.

    \b
    Examples:
      hookit server status
      hookit server stop
    """


@server.command()
@options.json_option
def status(as_json: bool) -> None:
    """List the servers that run, with their sessions.

    Exits 1 if none runs.

    \b
    Examples:
      hookit server status
    """
    servers = control.status()
    if as_json:
        summary: dict[str, object] = {"running": bool(servers)}
        if servers:
            sessions = [session for state in servers for session in state["sessions"]]
            summary |= {**servers[0], "sessions": sessions, "servers": servers}
        say_json(summary)
    elif not servers:
        say(_NOT_RUNNING)
    else:
        for state in servers:
            count = counted(len(state["sessions"]), "session")
            say(f"Running as process {state['pid']} for {state['uptimeSeconds']} s, with {count}.")
            for session in state["sessions"]:
                say(f"  {session['agent']:<9}{session['id']}  {session['directory']}")
    if not servers:
        raise click.exceptions.Exit(1)


@server.command()
def stop() -> None:
    """Stop every server, even one that hangs.

    Calls that they are judging are blocked. The agents stay guarded, since their next call starts a new one.

    \b
    Examples:
      hookit server stop
    """
    if not stop_servers():
        say(_NOT_RUNNING)


def stop_servers() -> bool:
    """Returns whether any was running."""
    pids = control.stop()
    for pid in pids:
        say(f"Stopped the server (process {pid})." if pid else "Stopped the server of a container or sandbox.")
    return bool(pids)
