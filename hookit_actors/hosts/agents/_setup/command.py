"""The command that is registered with an agent for each Event."""

import re
import shlex
import sys
from pathlib import Path

from hookit_actors.hosts._environment import split_at_python_version
from hookit_actors.hosts.agents._client.call import DEADLINE_SECONDS
from hookit_actors.hosts.agents._client.replies import write_reply
from hookit_actors.hosts.agents._client.unanswered import answer_without_server

CLIENT = Path(__file__).absolute().parents[1] / "client.py"
TIMEOUT_SECONDS = DEADLINE_SECONDS + 60

_OURS = re.compile(r"hookit_actors/hosts/agents/client\.py'? (\w+) (\w+)(\) &&| \|\|)")
_GONE = "its client is gone or was killed. If that goes on, the user must install it again and run `hookit setup`."
_REFUSED_BY_EXIT_CODE = {
    "claude": ("tool_call", "user_prompt", "session_before_compact"),
    "codex": ("tool_call", "user_prompt", "tool_result"),
    "gemini": ("tool_call", "user_prompt", "tool_result"),
    "copilot": ("tool_call",),
}
# Here the agent goes on with the original if it cannot parse the reply, and no exit code would stop it.
_PRINTED_ONLY_WHOLE = {"claude": ("tool_result", "turn_end"), "copilot": ("tool_result", "user_prompt")}


def hook_command(agent: str, event: str, *, native_event: str) -> str:
    """What follows `||` answers if the client cannot.

    Claude Code and Copilot run it with sh or bash. The other agents' commands mean the same in zsh and fish too.
    """
    command = client_command(agent, event)
    if event in _PRINTED_ONLY_WHOLE.get(agent, ()):
        command = f'reply=$({command}) && printf %s "$reply"'
    return f"{command} || {_fallback(agent, event, native_event)}"


def _fallback(agent: str, event: str, native_event: str) -> str:
    payload = {"hook_event_name": native_event}
    answer = answer_without_server(agent, event, payload, _GONE)
    reply = write_reply(agent, event, payload, answer).decode().strip()
    if answer.refusal and event in _REFUSED_BY_EXIT_CODE.get(agent, ()):
        # A client that was killed may have printed part of a reply, and agents let a call pass if they cannot parse it.
        # Copilot still takes the reason from stdout. The `!` joins two steps without braces, which fish does not have.
        reason = shlex.quote(reply) if agent == "copilot" else f"{shlex.quote(answer.refusal)} >&2"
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
