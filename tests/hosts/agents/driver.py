"""Runs the project's own pinned agents against a scripted model, on a machine of their own.

That machine has a throwaway home and /etc, a PATH that leads to no other agent, and no network but loopback.
"""

import contextlib
import functools
import itertools
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import tomlkit

from tests.hosts.agents.kit import write_approved
from tests.hosts.agents.model import URL, is_turn
from tests.support import HOOKIT, ROOT, end_group

AGENTS = ["claude", "codex", "gemini", "copilot", "opencode", "grok", "qwen"]
NODE = ROOT / ".venv/pi/bin/node"
TMUX = shutil.which("tmux") or shutil.which("tmux", path=ROOT / ".venv/pi/tmux/bin")
_PACKAGES = ROOT / ".venv/agents"
_PROGRAMS = {
    "claude": "@anthropic-ai/claude-code-linux-*/claude",
    "codex": "@openai/codex/bin/codex.js",
    "gemini": "@google/gemini-cli/bundle/gemini.js",
    "copilot": "@github/copilot-linux-*/copilot",
    "opencode": "opencode-linux-*/bin/opencode",
    "grok": "@xai-official/grok-linux-*/bin/grok",
    "qwen": "@qwen-code/qwen-code/cli-entry.js",
}
_TOOLS_ON_PATH = "sh bash env cat echo touch sleep test true false printf grep sed tr ls head rm git ps uname id"
_FILES_IN_ETC = [
    "passwd",
    "group",
    "hosts",
    "nsswitch.conf",
    "os-release",
    "ld.so.cache",
    "ssl/certs/ca-certificates.crt",
]
_KEY = "made-up-key-0123456789abcdef"
_MODELS = {
    "claude": "opus",
    "codex": "gpt-5.5",
    "gemini": "gemini-2.5-pro",
    "copilot": "claude-sonnet-4.5",
    "opencode": "anthropic/claude-sonnet-4-5",
    "grok": "scripted",
    "qwen": "claude-sonnet-4-5",
}


def program(agent):
    """The pinned copy, or None if it is not installed."""
    found = _PACKAGES.glob(f"{agent}/node_modules/{_PROGRAMS[agent]}")
    return min(found, key=lambda path: len(str(path)), default=None)


@functools.cache
def unshare():
    """The command that makes the namespaces, or None where they cannot be made."""
    path = shutil.which("unshare")
    for user in ([], ["--user", "--map-root-user"]) if path else ():
        command = [path, *user, "--net", "--mount", "--propagation", "private"]
        if subprocess.run([*command, "true"], capture_output=True).returncode == 0:
            return command
    return None


class Tool(NamedTuple):
    """A call in the agent's own terms. A text as `input` is for Codex's free-form tools."""

    name: str
    input: dict | str
    namespace: str | None = None


class Shell(NamedTuple):
    command: str


class Read(NamedTuple):
    path: str


class Write(NamedTuple):
    path: str
    text: str


class Edit(NamedTuple):
    """Replaces one whole line."""

    path: str
    old: str
    new: str


class Echo(NamedTuple):
    """A call to the tool of `mcp_server.py`."""

    text: str


# The tool's name, then its parameters in the order of the call's fields.
_TOOLS = {
    "claude": {
        Shell: "Bash command",
        Read: "Read file_path",
        Write: "Write file_path content",
        Edit: "Edit file_path old_string new_string",
        Echo: "mcp__demo__echo text",
    },
    "codex": {Shell: "exec_command cmd"},
    "gemini": {
        Shell: "run_shell_command command",
        Read: "read_file file_path",
        Write: "write_file file_path content",
        Edit: "replace file_path old_string new_string instruction",
        Echo: "mcp_demo_echo text",
    },
    "copilot": {
        Shell: "bash command description",
        Read: "view path",
        Write: "create path file_text",
        Edit: "edit path old_str new_str",
        Echo: "demo-echo text",
    },
    "opencode": {
        Shell: "bash command description",
        Read: "read filePath",
        Write: "write filePath content",
        Edit: "edit filePath oldString newString",
        Echo: "demo_echo text",
    },
    "grok": {
        Shell: "run_terminal_command command description",
        Read: "read_file target_file",
        Write: "write file_path content",
        Edit: "search_replace file_path old_string new_string",
    },
    "qwen": {
        Shell: "run_shell_command command",
        Read: "read_file file_path",
        Write: "write_file file_path content",
        Edit: "edit file_path old_string new_string",
        Echo: "mcp__demo__echo text",
    },
}


def _native(agent, call):
    match agent, call:
        case _, Tool():
            return call
        case "codex", Read(path):
            return Tool("exec_command", {"cmd": f"cat {shlex.quote(path)}"})
        case "codex", Write(path, text):
            lines = "".join(f"+{line}\n" for line in text.splitlines())
            return Tool("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n")
        case "codex", Edit(path, old, new):
            return Tool("apply_patch", f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n")
        case "codex", Echo(text):
            return Tool("echo", {"text": text}, "mcp__demo")
        case "grok", Echo(text):
            return Tool("use_tool", {"tool_name": "demo__echo", "tool_input": {"text": text}})
    name, *parameters = _TOOLS[agent][type(call)].split()
    return Tool(name, dict(itertools.zip_longest(parameters, call, fillvalue="Scripted")))


def _turn(agent, turn):
    """A turn of a script is a call, a list of calls made in parallel, or a text."""
    if isinstance(turn, str):
        return turn
    calls = turn if isinstance(turn, list) else [turn]
    return [_native(agent, call)._asdict() for call in calls]


def merge_json(path, **members):
    path.parent.mkdir(parents=True, exist_ok=True)
    before = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps(before | members))


class Launch(NamedTuple):
    arguments: list
    variables: dict
    approving: list  # Grants the agent's own permissions, so that only a Hook stands in a call's way.
    headless: list  # Goes just before the prompt.
    subcommand: tuple = ()  # Of a headless run.


def _claude(machine):
    project = {"hasTrustDialogAccepted": True}
    merge_json(
        machine.home / ".claude.json",
        hasCompletedOnboarding=True,
        customApiKeyResponses={"approved": [_KEY[-20:]]},
        projects={str(machine.project): project},
        mcpServers=machine.mcp_servers,
    )
    return Launch(
        arguments=["--permission-mode", "manual"],
        variables={
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": _KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        },
        approving=["--allowedTools", "Bash,Read,Write,Edit,mcp__demo__echo"],
        headless=["-p", "--"],
    )


def _codex(machine):
    settings = [
        f'model_providers.scripted={{name="scripted",base_url="{URL}/v1",env_key="SCRIPTED_KEY"}}',
        "model_provider=scripted",
        "features.plugins=false",  # These would wait for the network.
        "analytics.enabled=false",
    ]
    for name, server in machine.mcp_servers.items():
        start = f"command={json.dumps(server['command'])},args={json.dumps(server['args'])}"
        settings.append(f'mcp_servers.{name}={{{start},required=true,default_tools_approval_mode="approve"}}')
    return Launch(
        arguments=[word for setting in settings for word in ("-c", setting)],
        variables={"SCRIPTED_KEY": _KEY},
        approving=["--sandbox", "danger-full-access"],
        headless=["--skip-git-repo-check", "--"],
        subcommand=("exec",),
    )


def _gemini(machine):
    merge_json(
        machine.home / ".gemini/settings.json",
        security={"auth": {"selectedType": "gemini-api-key"}},
        privacy={"usageStatisticsEnabled": False},
        general={"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        mcpServers=machine.mcp_servers,
    )
    variables = {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": _KEY, "GEMINI_CLI_NO_RELAUNCH": "true"}
    return Launch(arguments=[], variables=variables, approving=["--yolo"], headless=["-p"])


def _copilot(machine):
    servers = {name: {**server, "type": "local", "tools": ["*"]} for name, server in machine.mcp_servers.items()}
    merge_json(machine.home / ".copilot/mcp-config.json", mcpServers=servers)
    (machine.home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [str(machine.project)]}))
    variables = {"COPILOT_PROVIDER_TYPE": "anthropic", "COPILOT_PROVIDER_BASE_URL": URL, "COPILOT_OFFLINE": "true"}
    variables["COPILOT_PROVIDER_API_KEY"] = _KEY
    return Launch(arguments=[], variables=variables, approving=["--allow-all-tools"], headless=["-p"])


def _opencode(machine):
    servers = {
        name: {"type": "local", "command": [server["command"], *server["args"]]}
        for name, server in machine.mcp_servers.items()
    }
    config = {"provider": {"anthropic": {"options": {"baseURL": f"{URL}/v1", "apiKey": _KEY}}}, "mcp": servers}
    variables = {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "OPENCODE_DISABLE_MODELS_FETCH": "1"}
    variables["npm_config_offline"] = "true"
    return Launch(arguments=[], variables=variables, approving=[], headless=[], subcommand=("run",))


def _grok(machine):
    model = {"model": "claude-sonnet-4-5", "base_url": f"{URL}/v1", "api_key": _KEY, "api_backend": "messages"}
    config = {
        "cli": {"auto_update": False},
        "features": {"telemetry": False, "feedback": False, "remote_fetch": False},
        "telemetry": {"trace_upload": False},
        "model": {"scripted": model},
        "mcp_servers": machine.mcp_servers,
    }
    (machine.home / ".grok").mkdir(exist_ok=True)
    (machine.home / ".grok/config.toml").write_text(tomlkit.dumps(config))
    variables = {"GROK_DISABLE_AUTOUPDATER": "1", "GROK_MEMORY": "0"}
    return Launch(arguments=[], variables=variables, approving=["--yolo"], headless=["-p"])


def _qwen(machine):
    merge_json(
        machine.home / ".qwen/settings.json",
        privacy={"usageStatisticsEnabled": False},
        general={"enableAutoUpdate": False},
        memory={"enableManagedAutoMemory": False, "enableManagedAutoDream": False},  # These would take turns.
        mcpServers=machine.mcp_servers,
    )
    variables = {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": _KEY, "QWEN_TELEMETRY_ENABLED": "0"}
    variables["QWEN_CODE_NO_RELAUNCH"] = "true"
    return Launch(arguments=["--auth-type", "anthropic"], variables=variables, approving=["--yolo"], headless=["-p"])


_LAUNCHES = dict(zip(AGENTS, [_claude, _codex, _gemini, _copilot, _opencode, _grok, _qwen], strict=True))


class Run(NamedTuple):
    status: int
    output: str  # What the user saw, on stdout and stderr.
    requests: list  # Every body that the model got, in order.

    def told(self, text):
        """Whether `text` reached the model in any request, the model's own earlier calls included."""
        return json.dumps(text)[1:-1] in json.dumps(self.requests)

    @property
    def turns(self):
        return sum(map(is_turn, self.requests))


class Machine:
    """A user's machine, with a git project. Only the agents that were added are on its PATH."""

    def __init__(self, folder, cache, cleanup):
        self._folder = folder
        self._cleanup = cleanup
        self.home = folder / "home"
        self.project = folder / "project"
        self.etc = folder / "etc"
        self.bin = folder / "bin"
        self.requests_file = folder / "requests.jsonl"
        self.mcp_servers = {}
        for each in (self.home, self.project, self.etc, self.bin, folder / "tmp"):
            each.mkdir()
        for name in _FILES_IN_ETC:
            with contextlib.suppress(FileNotFoundError):
                (self.etc / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(f"/etc/{name}", self.etc / name)
        for name in _TOOLS_ON_PATH.split():
            if path := shutil.which(name, path=os.defpath):
                (self.bin / name).symlink_to(os.path.realpath(path))
        (self.bin / "node").symlink_to(NODE)
        self.environment = {
            "HOME": str(self.home),
            "PATH": str(self.bin),
            "SHELL": str(self.bin / "bash"),
            "TMPDIR": str(folder / "tmp"),
            "XDG_CACHE_HOME": str(cache),  # Some agents unpack themselves there, which takes seconds.
            "NODE_COMPILE_CACHE": str(cache / "node"),
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "LANG": "C.UTF-8",
            "NO_COLOR": "1",
        }
        subprocess.run(["git", "init", "--quiet", self.project], env=self.environment, check=True)
        cleanup.callback(self.hookit, "server", "stop")

    def add(self, *agents):
        for agent in agents:
            (self.bin / agent).symlink_to(program(agent))

    def set_up(self, agent, **entries):
        """Install the agent, and guard it with an approved project file of these entries."""
        self.add(agent)
        write_approved(self.project, self.home, **entries)
        done = self.hookit("setup", "--yes")
        assert done.returncode == 0, done.stdout + done.stderr

    def add_mcp_server(self):
        arguments = ["-I", "-S", str(Path(__file__).with_name("mcp_server.py"))]
        self.mcp_servers["demo"] = {"command": sys.executable, "args": arguments}

    def hookit(self, *arguments, cwd=None, input=""):
        return self._execute([HOOKIT, *map(str, arguments)], cwd=cwd, input=input)

    def python(self, code):
        return self._execute([sys.executable, "-c", code])

    def _execute(self, command, *, cwd=None, input=""):
        command = self._sandboxed(command)
        options = {"capture_output": True, "text": True, "timeout": 100}
        return subprocess.run(command, cwd=cwd or self.project, env=self.environment, input=input, **options)

    def run(self, agent, script, *, prompt="Go.", cwd=None, approve=True, arguments=()):
        """Run the agent headless, until it exits."""
        launch = _LAUNCHES[agent](self)
        command = [self.bin / agent, *launch.subcommand, *launch.arguments, *(launch.approving if approve else [])]
        command += ["--model", _MODELS[agent], *arguments, *launch.headless, prompt]
        with tempfile.TemporaryFile("w+") as output:
            process = subprocess.Popen(
                self._sandboxed(command, [_turn(agent, turn) for turn in script]),
                cwd=cwd or self.project,
                env=self.environment | launch.variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            has_exited = end_group(process, after=100)
            output.seek(0)
            assert has_exited, f"{agent} did not exit:\n{output.read()}"
            return Run(process.returncode, output.read(), self.requests())

    def open(self, agent, script):
        """Start the agent's terminal interface."""
        launch = _LAUNCHES[agent](self)
        command = [self.bin / agent, *launch.arguments, *launch.approving, "--model", _MODELS[agent]]
        command = self._sandboxed(command, [_turn(agent, turn) for turn in script])
        terminal = Terminal(self._folder, command, self.project, self.environment | launch.variables)
        self._cleanup.callback(terminal.close)
        return terminal

    def requests(self):
        lines = self.requests_file.read_text().split("\n")
        return [json.loads(line) for line in lines[:-1]]

    def so_far(self):
        """The run of an agent that is still open."""
        return Run(None, "", self.requests())

    def _sandboxed(self, command, script=()):
        (self._folder / "script.json").write_text(json.dumps(list(script)))
        sandbox = Path(__file__).with_name("sandbox.py")
        return [*unshare(), sys.executable, "-S", "-B", sandbox, self._folder, *command]


class Terminal:
    """A program in a tmux server of its own."""

    def __init__(self, folder, command, cwd, environment):
        self._options = {"cwd": folder, "env": environment, "capture_output": True, "text": True}
        self._tmux("new-session", "-d", "-x", "120", "-y", "50", "-c", cwd, *command)

    def screen(self):
        return self._tmux("capture-pane", "-p", "-J", "-S", "-200").stdout

    def wait_for(self, text):
        assert self.comes_true(lambda: text in self.screen(), seconds=90), f"{text!r} never came:\n{self.screen()}"

    def comes_true(self, condition, *, seconds):
        """Each look at the screen starts a process, so this looks less often than `until`."""
        deadline = time.monotonic() + seconds
        while not (holds := condition()) and time.monotonic() < deadline:
            time.sleep(0.1)
        return holds

    def press(self, key):
        self._tmux("send-keys", key)

    def enter(self, text):
        self._tmux("send-keys", "-l", text)
        self.wait_for(text)
        self.press("Enter")

    def close(self):
        if pid := self._tmux("display-message", "-p", "#{pane_pid}").stdout.strip():
            os.killpg(int(pid), signal.SIGKILL)
        self._tmux("kill-server")

    def _tmux(self, *arguments):
        return subprocess.run([TMUX, "-f", os.devnull, "-S", "tmux.sock", *arguments], **self._options)
