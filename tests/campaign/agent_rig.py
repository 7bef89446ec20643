"""Scenarios through the command that is registered with Claude Code: a shell, the client and the resident server."""

import contextlib
import glob
import importlib
import json
import os
import shlex
import subprocess
import sys
import tempfile

import psutil

from hookit_actors import ProjectFile, ToolResult, UserPrompt
from hookit_actors.hosts.agents._setup.command import CLIENT, client_command, hook_command
from tests.campaign.launch import run_client
from tests.campaign.rig import (
    LAUNCH,
    PATIENCE,
    Rig,
    Violation,
    descendants,
    end_descendants,
    leak_in_helpers,
    run_in_fork,
    settle,
)
from tests.campaign.scenarios import SCENARIOS, Reply
from tests.support import write_catalog

_NATIVE_EVENTS = {"tool_call": "PreToolUse", "tool_result": "PostToolUse", "user_prompt": "UserPromptSubmit"}
_BLOCKING_EXIT_CODE = 2
# Well above what it has with every helper and stage started. SQLite's files come and go, so they do not count.
_MAX_SERVER_DESCRIPTORS = 32
_MAX_SERVER_THREADS = 24


class AgentRig(Rig):
    scenarios = tuple(each for each in SCENARIOS if each.for_agents)
    situations = {"busy": 10, "new-session": 15, "whole-command": 40, "cold": 800}  # noqa: RUF012
    """In "cold" the client must start the server. In the first two the client is a fork of this process, since starting
    Python would be most of the cost, and the shell runs only if the client fails.
    """

    def __init__(self, folder):
        super().__init__(folder)
        self._home = folder / "home"
        for scenario in self.scenarios:
            write_catalog(folder / scenario.name / ".pi/hookit.json", **scenario.entries)
            ProjectFile(folder / scenario.name, agent_dir=self._home / ".pi/agent").approve()
        self._is_warm = False
        _load_client()

    def prepare(self, scenario, situation):
        if situation == "cold":
            self.shut_down()
        elif not self._is_warm:
            self.attempt(scenario, situation)

    def send(self, scenario, situation, fault):
        return self.send_event(scenario.event, scenario, situation, fault)

    def send_event(self, event, scenario, situation="busy", fault=None):
        payload = {
            "session_id": f"s{self.serial}" if situation == "new-session" else "s",
            "cwd": str(self.folder / scenario.name),
            "hook_event_name": _NATIVE_EVENTS[event.name],
            "model": str(self.serial),
        }
        if isinstance(event, UserPrompt):
            payload["prompt"] = event.prompt
        else:
            payload |= {"tool_name": "Bash", "tool_input": dict(event.input)}
        if isinstance(event, ToolResult):
            payload["tool_response"] = {"stdout": event.text, "stderr": "", "interrupted": False, "isImage": False}
        environment = {"HOME": str(self._home), "PATH": os.defpath}
        if fault and fault.process == "server" and (fault.kind == "hang" or fault.call == "accept"):
            environment["HOOKIT_SERVER_TIMEOUT"] = "2" if situation == "cold" else "0.5"
        run = self._run_command if situation in ("whole-command", "cold") else self._run_fork
        done = run(event.name, payload, environment)
        self._is_warm = True
        if fault and fault.process == "server" and fault.kind in ("kill", "hang"):
            self.board.mode = self.board.IDLE
            if self.has_fired():  # As the client's message asks, the user stops a server that hangs.
                self._is_warm = False
                self._signal_servers(psutil.Process.kill)
        return _read_reply(done)

    def check_aftermath(self, scenario, reply):
        """Looking at another process is slow, so `shut_down` does it."""

    def shut_down(self):
        """Stop the server, which must be idle, and must leave nothing behind."""
        self._is_warm = False
        try:
            settle(lambda: leak_in_helpers() or _leak_in_server())
            self._signal_servers(psutil.Process.terminate)
            settle(lambda: descendants() and "a leak: processes outlive the server")
        finally:
            end_descendants()

    def _run_command(self, event, payload, environment, client=None):
        """The registered command, with `client` in the client's place."""
        launched = [sys.executable, "-I", "-S", LAUNCH, self.board.path, "client", CLIENT, "claude", event]
        registered = hook_command("claude", event, native_event=_NATIVE_EVENTS[event], managed=True)
        try:
            return subprocess.run(
                registered.replace(client_command("claude", event), client or shlex.join(map(str, launched))),
                shell=True,
                cwd=payload["cwd"],
                env=environment,
                input=json.dumps(payload),
                capture_output=True,
                text=True,
                timeout=PATIENCE,
            )
        except subprocess.TimeoutExpired:
            raise Violation("not answered once: no answer came") from None

    def _run_fork(self, event, payload, environment):
        with tempfile.TemporaryFile("w+") as stdin, tempfile.TemporaryFile("w+") as stdout:
            json.dump(payload, stdin)
            stdin.seek(0)

            def be_the_client():
                os.dup2(stdin.fileno(), 0)
                os.dup2(stdout.fileno(), 1)
                os.chdir(payload["cwd"])
                os.environ.clear()
                os.environ.update(environment)
                run_client(self.board.path, [str(CLIENT), "claude", event])

            code = run_in_fork(be_the_client)
            stdout.seek(0)
            printed = stdout.read()
        if code == 0:
            return subprocess.CompletedProcess((), code, printed, "")
        return self._run_command(event, payload, environment, client=f"{{ printf %s {shlex.quote(printed)}; false; }}")

    def _signal_servers(self, send_signal):
        for server in _servers():
            with contextlib.suppress(psutil.Error):
                send_signal(server)


def _load_client():
    """Forks then find its modules loaded, under the names that it gives them."""
    sys.path.insert(0, str(CLIENT.parents[1]))
    for module in ("call", "starting", "unanswered"):
        importlib.import_module(f"agents._client.{module}")
    del sys.path[0]


def _servers():
    return [process for process, command in descendants().items() if "server" in command]


def _leak_in_server():
    for server in _servers():
        with contextlib.suppress(psutil.Error, OSError):
            descriptors = server.num_fds() - sum(".sqlite" in link for link in _descriptor_links(server))
            if descriptors > _MAX_SERVER_DESCRIPTORS or server.num_threads() > _MAX_SERVER_THREADS:
                return f"a leak: the server holds {descriptors} descriptors and {server.num_threads()} threads"
    return None


def _descriptor_links(process):
    return [os.path.realpath(link) for link in glob.glob(f"/proc/{process.pid}/fd/*")]


def _read_reply(done):
    """As Claude Code reads it: what it cannot read, it lets pass."""
    if done.returncode == _BLOCKING_EXIT_CODE:
        return Reply(proceeds=False, text=done.stderr)
    try:
        reply = json.loads(done.stdout or "{}")
    except ValueError:
        raise Violation("not answered once: the output is not one JSON object") from None
    if reply.get("decision") == "block" and "updatedToolOutput" not in done.stdout:
        return Reply(proceeds=False, text=done.stdout)
    specific = reply.get("hookSpecificOutput", {})
    if reply.get("continue") is False:
        return Reply(proceeds=False, result="", text=done.stdout)
    result = json.dumps(specific["updatedToolOutput"]) if "updatedToolOutput" in specific else None
    return Reply(specific.get("permissionDecision") != "deny", specific.get("updatedInput"), result, done.stdout)
