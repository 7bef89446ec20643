"""Calling the registered commands as an agent would, without the agent."""

import json
import os
import shlex
import shutil
import subprocess

import pytest

from hookit_actors import ProjectFile
from hookit_actors.hosts.agents._setup.command import CLIENT, hook_command
from hookit_actors.hosts.agents._table import hosts
from tests.support import HOOKIT, hookit, write_catalog

SHELL_TOOLS = {"claude": "Bash", "codex": "Bash", "gemini": "run_shell_command", "copilot": "bash", "opencode": "bash"}
SHELL_TOOLS |= {"grok": "run_terminal_command", "qwen": "run_shell_command"}
SHELL_TOOLS |= {"cursor": "Shell", "vscode": "run_in_terminal"}
# The fields by which an agent's payloads are told from those of others.
_MARKS = {
    "claude": {"transcript_path": "/nowhere/.claude/projects/a/s.jsonl"},
    "grok": {"hookEventName": "", "workspaceRoot": ""},
    "cursor": {"cursor_version": "3.9.16"},
    "vscode": {"timestamp": "2026-03-02T14:00:00.000Z"},
}
# For a Hook's command, which has its agent's HOME and so finds only the test's own server.
SERVER_PID = f"$(set -- $({shlex.quote(HOOKIT)} server status); echo $4)"
# The command stays, since the server's threads go on for a moment after the signal, which is enough to answer.
HANG_SERVER = f"kill -STOP {SERVER_PID}; sleep 60"


def copy_of_client(folder):
    """Return client.py as another install would have it."""
    return str(shutil.copytree(CLIENT.parent, folder / "hookit_actors/hosts/agents") / CLIENT.name)


def needs_namespaces(*options):
    """Return `unshare` with these options, or skip the test where it cannot run. The user stays the same."""
    command = ["unshare", *options, *(["--map-current-user", "--keep-caps"] if os.geteuid() else [])]
    if not shutil.which("unshare") or subprocess.run([*command, "true"], capture_output=True).returncode:
        pytest.skip(f"`unshare {' '.join(options)}` does not work here")
    return command


def write_approved(project, home, **entries):
    write_catalog(project / ".pi/hookit.json", **entries)
    ProjectFile(project, agent_dir=home / ".pi/agent").approve()


def refusal(reply):
    """The reason of a block, in any agent's form."""
    fields = reply | reply.get("hookSpecificOutput", {})
    if fields.get("permissionDecision") == "deny":
        return fields["permissionDecisionReason"]
    if fields.get("permission") == "deny":
        return fields["agent_message"]
    if fields.get("continue") is False and "user_message" in fields:
        return fields["user_message"]
    return fields["reason"] if fields.get("decision") == "block" else fields.get("refusal")


class Caller:
    def __init__(self, home, project):
        self.home = home
        self.project = project
        self.environment = {"HOME": str(home), "PATH": os.defpath}
        self.managed = True
        """Whether it runs a managed entry's command, which needs no `setup`, or a user's."""
        self.server_folder = home / f".pi/agent/hookit-server-{os.geteuid()}"

    def catalog(self, **entries):
        write_approved(self.project, self.home, **entries)

    def hookit(self, *arguments):
        return hookit(*arguments, env=self.environment, cwd=self.project)

    def status(self):
        return json.loads(self.hookit("server", "status", "--json").stdout)

    def server_pid(self):
        return self.status()["pid"]

    def start(self, event, *, agent="claude", session="s", env=None, edit=str, wrapper=(), **fields):
        """`edit` may change the registered command, and `wrapper` is a program that runs its shell."""
        host = hosts()[agent]
        native_event = next(name for name, ours in host.events.items() if ours == event)
        payload = {host.keys.session_id: session, "cwd": str(self.project), "hook_event_name": native_event}
        payload |= _MARKS.get(agent, {}) | fields
        stdin = self.project / f"payload-{os.urandom(4).hex()}"
        stdin.write_text(json.dumps(payload))
        with stdin.open() as file:
            stdin.unlink()
            return subprocess.Popen(
                [
                    *wrapper,
                    "/bin/sh",
                    "-c",
                    edit(hook_command(agent, event, native_event=native_event, managed=self.managed)),
                ],
                cwd=self.project,
                env=self.environment | (env or {}),
                stdin=file,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )

    def finish(self, process):
        """The reply, or None if nothing was printed. Exit code 2 counts as a block, as it does for agents."""
        output, errors = process.communicate(timeout=60)
        if process.returncode == 2:
            return {"decision": "block", "reason": (errors + output).decode()}
        assert process.returncode == 0
        return json.loads(output.splitlines()[-1]) if output else None

    def send(self, event, **options):
        return self.finish(self.start(event, **options))

    def start_call(self, tool=None, arguments=None, *, agent="claude", event="tool_call", **options):
        keys = hosts()[agent].keys
        call = {
            keys.tool_name: tool or SHELL_TOOLS[agent],
            keys.arguments: {"command": "ls"} if arguments is None else arguments,
        }
        return self.start(event, agent=agent, **call, **options)

    def call(self, tool=None, arguments=None, **options):
        return self.finish(self.start_call(tool, arguments, **options))

    def result(self, tool=None, arguments=None, **options):
        return self.call(tool, arguments, event="tool_result", **options)
