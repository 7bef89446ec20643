"""The command that is registered with an agent for each Event."""

import re
import shlex
import sys
from pathlib import Path

from hookit_actors.hosts._environment import split_at_python_version
from hookit_actors.hosts.agents import _table
from hookit_actors.hosts.agents._client.call import DEADLINE_SECONDS
from hookit_actors.hosts.agents._client.unanswered import answer_without_server

CLIENT = Path(__file__).absolute().parents[1] / "client.py"
TIMEOUT_SECONDS = DEADLINE_SECONDS + 60

_OURS = re.compile(r"hookit_actors/hosts/agents/client\.py'? (\w+) (\w+)(\) &&| \|\|)")
_GONE = "its client is gone or was killed. If that goes on, the user must install it again and run `hookit setup`."


def hook_command(agent: str, event: str, *, native_event: str) -> str:
    """What follows `||` answers if the client cannot.

    It means the same in sh, bash, zsh and fish, except for `printed_only_whole`, which needs one of the first three.
    """
    command = client_command(agent, event)
    if event in _table.replies()[agent].printed_only_whole:
        command = f'reply=$({command}) && printf %s "$reply"'
    return f"{command} || {_fallback(agent, event, native_event)}"


def _fallback(agent: str, event: str, native_event: str) -> str:
    replies = _table.replies()[agent]
    payload = {"hook_event_name": native_event}
    answer = answer_without_server(agent, event, payload, _GONE)
    reply = replies.encode(event, payload, answer).decode().strip()
    if answer.refusal and event in replies.refused_by_exit_code:
        # A client that was killed may have printed part of a reply, and agents let a call pass if they cannot parse it.
        # The `!` joins two steps without braces, which fish does not have.
        reason = shlex.quote(reply) if replies.reads_reason_from_stdout else f"{shlex.quote(answer.refusal)} >&2"
        return f"! echo {reason} || exit 2"
    return f"echo {shlex.quote(reply)}" if reply else "true"


def client_command(agent: str, event: str) -> str:
    # The Python is not resolved: a virtual environment's is a link, and only the link knows the environment.
    return f"{shlex.quote(sys.executable)} -I -S {_client_path()} {agent} {event}"


def _client_path() -> str:
    return "*".join(map(shlex.quote, split_at_python_version(CLIENT)))


def event_of(command: object, agent: str) -> str | None:
    """The Event that a command of ours is for, from whichever install. None if it is not ours."""
    found = _OURS.search(command) if isinstance(command, str) else None
    return found[2] if found and found[1] == agent else None
