"""Driving the real Pi: offline, with a scripted model, a clean environment and a throwaway home."""

import json
import shlex
import shutil
import subprocess
import threading
from pathlib import Path

from hookit_actors.hosts.pi._launcher import standalone
from tests.support import ROOT, children, hookit, until, write_catalog

NODE = ROOT / ".venv/pi/bin/node"
PI = ROOT / ".venv/pi/node_modules/.bin/pi"
MODEL = Path(__file__).with_name("model.js")
TMUX = shutil.which("tmux") or shutil.which("tmux", path=ROOT / ".venv/pi/tmux/bin")


def bash(command, id=None):
    return ["bash", {"command": command}, *([id] if id else [])]


def codemode(script):
    return ["codemode", {"code": script}]


def json_lines(path):
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def text_of(message):
    content = message["content"]
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content)


def said(request):
    """What a request to the model holds in the user's name."""
    return [text_of(message) for message in request if message["role"] == "user"]


class Bench:
    """A home, a project, and the Pi processes started there."""

    def __init__(self, home, project, cache, cleanup):
        self.home = home
        self.project = project
        self._cleanup = cleanup
        self.cwd = project  # where Pi starts
        self.agent_dir = home / ".pi" / "agent"
        # Neither Python nor hookit is on this PATH. Pi keeps compiled extensions in TMPDIR.
        self.env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "TMPDIR": str(cache), "LANG": "C.UTF-8"}
        self.env |= {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}
        self.env |= {"GIT_ALLOW_PROTOCOL": "file", "GIT_CONFIG_NOSYSTEM": "1"}
        self.extensions = [standalone(self.agent_dir)]
        self.script()

    def hookit(self, *arguments):
        return hookit(*arguments, env=self.env, cwd=self.project)

    def hooks(self, **entries):
        return write_catalog(self.agent_dir / "hookit.json", **entries)

    def project_hooks(self, **entries):
        return write_catalog(self.project / ".pi" / "hookit.json", **entries)

    def launch_with(self, old, new):
        """Change a text in the file that Pi loads."""
        (launcher,) = self.extensions
        launcher.write_text(launcher.read_text().replace(old, new))

    def settings(self, **settings):
        (self.agent_dir / "settings.json").write_text(json.dumps(settings))

    def script(self, *turns):
        """Each turn is a list of tool calls, or a provider's error. After the last, the model says that it is done."""
        (self.home / "script.json").write_text(json.dumps(turns))

    def command(self, *arguments):
        extensions = [word for path in (MODEL, *self.extensions) for word in ("-e", path)]
        return [str(word) for word in (NODE, PI, *extensions, "--model", "scripted/m", *arguments)]

    def print(self, *turns, arguments=()):
        self.script(*turns)
        options = {"env": self.env, "cwd": self.cwd, "stdin": subprocess.DEVNULL, "timeout": 90}
        return subprocess.run(self.command(*arguments, "-p", "go"), capture_output=True, text=True, **options)

    def rpc(self, *arguments):
        return self._cleanup.enter_context(Rpc(self, arguments))

    def terminal(self, *arguments, size=(120, 40)):
        return self._cleanup.enter_context(Terminal(self, arguments, size))

    def made(self, name):
        return (self.project / name).exists()

    def shown(self):
        """The messages of each request to the model."""
        return json_lines(self.home / "shown.jsonl")

    def heard(self):
        return json_lines(self.home / "heard.jsonl")

    def transcript_file(self):
        return max((self.agent_dir / "sessions").rglob("*.jsonl"))

    def transcript(self):
        return json_lines(self.transcript_file())

    def stored(self, kind):
        return [entry["data"] for entry in self.transcript() if entry.get("customType") == kind]

    def results(self):
        messages = [entry["message"] for entry in self.transcript() if entry["type"] == "message"]
        return [text_of(message) for message in messages if message["role"] == "toolResult"]


class Rpc:
    def __init__(self, bench, arguments):
        self._bench = bench
        self._asked = 0
        self.records = []
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        command = bench.command("--mode", "rpc", *arguments)
        self.process = subprocess.Popen(command, env=bench.env, cwd=bench.cwd, **pipes)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            self.records.append(json.loads(line))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.kill()
            self._reader.join(20)

    def send(self, type, **fields):
        self.process.stdin.write(json.dumps({"type": type, **fields}).encode() + b"\n")
        self.process.stdin.flush()

    def seen(self, **fields):
        return [record for record in list(self.records) if fields.items() <= record.items()]

    def call(self, type, **fields):
        self._asked += 1
        id = str(self._asked)
        self.send(type, id=id, **fields)
        (response,) = until(lambda: self.seen(type="response", id=id), 60)
        assert response["success"], response
        return response.get("data")

    def begin(self, *turns):
        """Start a run, and return a function that waits for its end."""
        self._bench.script(*turns)
        before = len(self.seen(type="agent_settled"))
        self.call("prompt", message="go")
        return lambda: until(lambda: len(self.seen(type="agent_settled")) > before, 60)

    def run(self, *turns):
        self.begin(*turns)()

    def slash(self, text):
        """Run a command, and return what Pi was told to show meanwhile."""
        before = len(self.notices())
        self.call("prompt", message=text)
        return "\n".join(self.notices()[before:])

    def dialog(self, number=1):
        return until(lambda: self.seen(method="confirm")[number - 1 :], 60)[0]

    def answer(self, dialog, confirmed):
        self.send("extension_ui_response", id=dialog["id"], confirmed=confirmed)

    def notices(self):
        return [record["message"] for record in self.seen(method="notify")]

    def status(self):
        return until(lambda: self.seen(method="setStatus"), 60)[-1]["statusText"]

    def engine(self):
        (pid,) = until(lambda: children(self.process.pid, "hookit_actors.hosts.pi"))
        return pid

    def quit(self):
        self.process.stdin.close()
        return self.process.wait(30)


class Terminal:
    """Pi's TUI, in a tmux server of its own."""

    def __init__(self, bench, arguments, size):
        self._bench = bench
        command = "exec " + shlex.join(bench.command(*arguments))
        self._tmux("new-session", "-d", "-x", size[0], "-y", size[1], "-c", bench.cwd, command)
        self.pid = int(self._tmux("display-message", "-p", "#{pane_pid}"))

    def _tmux(self, *arguments, check=True):
        # A socket's path is short, so it is given from the home.
        command = [TMUX, "-u", "-f", "/dev/null", "-S", "tmux.sock", *map(str, arguments)]
        place = {"env": self._bench.env, "cwd": self._bench.home}
        return subprocess.run(command, check=check, capture_output=True, text=True, **place).stdout

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._tmux("kill-server", check=False)

    def screen(self):
        return self._tmux("capture-pane", "-p")

    def title(self):
        return self._tmux("display-message", "-p", "#{pane_title}")

    def wait(self, *texts, gone=()):
        def showing():
            screen = self.screen()
            return all(text in screen for text in texts) and not any(text in screen for text in gone) and screen

        try:
            return until(showing, 40)
        except AssertionError:
            raise AssertionError(f"waited for {texts} without {gone} on:\n{self.screen()}") from None

    def type(self, text):
        self._tmux("send-keys", "-l", text)

    def press(self, *keys):
        self._tmux("send-keys", *keys)

    def choose(self, label):
        """Take the option that holds this text, in one of Pi's own lists."""
        lines = self.wait(label, "navigate").split("\n")
        selected = max(number for number, line in enumerate(lines) if "→" in line)
        wanted = max(number for number, line in enumerate(lines) if label in line)
        self.press(*["Down"] * (wanted - selected), "Enter")

    def answer(self, question, text):
        self.wait(question)
        self.submit(text)

    def submit(self, text):
        self.type(text)
        self.press("Enter")
