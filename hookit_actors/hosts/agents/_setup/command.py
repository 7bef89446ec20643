"""The command that is registered with an agent for each Event.

A user's entry runs the agent's launcher. A managed entry names the client itself, since it must not depend on any file
that the user can change.
"""

import re
import shlex
import sys
from pathlib import Path

from hookit_actors.hosts._environment import split_at_python_version
from hookit_actors.hosts.agents import _table
from hookit_actors.hosts.agents._client.call import DEADLINE_SECONDS
from hookit_actors.hosts.agents._client.unanswered import answer_without_server
from hookit_actors.hosts.agents._common.answer import AgentAnswer
from hookit_actors.hosts.agents._setup import launcher

CLIENT = Path(__file__).absolute().parents[1] / "client.py"
TIMEOUT_SECONDS = DEADLINE_SECONDS + 60

_OURS = re.compile(r"(?:hookit_actors/hosts/agents/client\.py'? |/hookit-actors/)(\w+) (\w+)(?:\) &&| \|\|)")
_GONE = "its client is gone or was killed. If that goes on, "
_ADVICE_FOR_USERS = (
    "the user must install it again and run `hookit setup`. "
    "If it was uninstalled on purpose, the user can paste this into a terminal: touch {launcher}.uninstalled"
)
_ADVICE_FOR_ADMINISTRATORS = "an administrator must install it again, or take it out of the managed settings."
_NOT_SET_UP = "hookit is not set up on this machine, so this session is not guarded. `hookit setup` guards it."
_LAUNCHER = """\
if [ -e "$0.uninstalled" ]; then
    [ -x {python} ] && [ -e {client} ] || exec cat >/dev/null
    rm -f "$0.uninstalled"
fi
exec {command}
"""


def hook_command(agent: str, event: str, *, native_event: str, managed: bool) -> str:
    """What follows the last `||` answers if the client cannot.

    It means the same in sh, bash, zsh and fish, except for `printed_only_whole`, which needs one of the first three.
    """
    if managed:
        command = client_command(agent, event)
        advice = _ADVICE_FOR_ADMINISTRATORS
    else:
        command = f"{_if_not_set_up(agent, event, native_event)} || /bin/sh {launcher.shell_path(agent)} {event}"
        advice = _ADVICE_FOR_USERS.format(launcher=launcher.shell_path(agent))
    if event in _table.replies()[agent].printed_only_whole:
        command = f'reply=$({command}) && printf %s "$reply"'
    return f"{command} || {_fallback(agent, event, native_event, _GONE + advice)}"


def launcher_script(agent: str) -> str:
    return _LAUNCHER.format(python=_python(), client=_client_path(), command=client_command(agent, '"$1"'))


def client_command(agent: str, event: str) -> str:
    return f"{_python()} -I -S {_client_path()} {agent} {event}"


def event_of(command: object, agent: str) -> str | None:
    """The Event that a command of ours is for, from whichever install. None if it is not ours."""
    found = _OURS.search(command) if isinstance(command, str) else None
    return found[2] if found and found[1] == agent else None


def _if_not_set_up(agent: str, event: str, native_event: str) -> str:
    """Return a command that succeeds only where there is a home with no launcher in it."""
    # An agent may take it for a failure if its payload is not read.
    command = f"test -d ~ && test ! -e {launcher.shell_path(agent)} && cat >/dev/null"
    if event != "session_start":
        return command
    answer = AgentAnswer(notices=[_NOT_SET_UP], context=[_NOT_SET_UP])
    return f"{command} && {_printing(_reply(agent, event, native_event, answer))}"


def _fallback(agent: str, event: str, native_event: str, cause: str) -> str:
    replies = _table.replies()[agent]
    answer = answer_without_server(agent, event, {"hook_event_name": native_event}, cause)
    reply = _reply(agent, event, native_event, answer)
    if answer.refusal and event in replies.refused_by_exit_code:
        # A client that was killed may have printed part of a reply, and agents let a call pass if they cannot parse it.
        # The `!` joins two steps without braces, which fish does not have.
        tell = _printing(reply) if replies.reads_reason_from_stdout else f"{_printing(answer.refusal)} >&2"
        return f"! {tell} || exit 2"
    return _printing(reply) if reply else "true"


def _printing(text: str) -> str:
    """Some shells' `echo` would turn the `\\n` in a JSON string into a line break."""
    return f"printf '%s\\n' {shlex.quote(text)}"


def _reply(agent: str, event: str, native_event: str, answer: AgentAnswer) -> str:
    return _table.replies()[agent].encode(event, {"hook_event_name": native_event}, answer).decode().strip()


def _python() -> str:
    """It is not resolved: a virtual environment's Python is a link, and only the link knows the environment."""
    return shlex.quote(sys.executable)


def _client_path() -> str:
    return "*".join(map(shlex.quote, split_at_python_version(CLIENT)))
