"""Scenarios through a real `hookit serve`."""

import contextlib
import itertools
import json
import os
import select
import subprocess
import sys

import psutil

from tests.campaign.rig import (
    LAUNCH,
    PATIENCE,
    Rig,
    Violation,
    descendants,
    end_descendants,
    leak_in_helpers,
    settle,
)
from tests.campaign.scenarios import SCENARIOS, Reply

_COUNTS = ("pending", "runningCommands", "queuedCommands", "runningSearches", "queuedSearches")


class Served:
    """A `hookit serve`, as its host sees it."""

    def __init__(self, board, process, *options):
        self._ids = itertools.count(1)
        self._received = b""
        self._process = subprocess.Popen(
            [sys.executable, "-P", LAUNCH, board.path, process, *options],
            env={"HOME": os.environ["HOME"], "TMPDIR": os.environ["TMPDIR"], "PATH": os.defpath},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def call(self, method, **params):
        """The reply's result. None if that is an error, or the process has ended."""
        request = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
        line = self._next_line()
        if line is None:
            return None
        reply = json.loads(line)
        if reply["id"] != request["id"]:
            raise Violation(f"not answered once: a second answer came for request {reply['id']}")
        return reply.get("result")

    def close(self):
        """It must end by itself, with nothing more to say."""
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
        with self._process.stdout:
            if self._next_line() is not None:
                raise Violation("not answered once: a second answer came at the end")
        self._process.wait()

    def _next_line(self):
        while b"\n" not in self._received:
            if not select.select([self._process.stdout], [], [], PATIENCE)[0]:
                with contextlib.suppress(psutil.Error):
                    psutil.Process(self._process.pid).kill()
                raise Violation("not answered once: no answer came")
            chunk = os.read(self._process.stdout.fileno(), 2**16)
            if not chunk:
                return None
            self._received += chunk
        line, _, self._received = self._received.partition(b"\n")
        return line


class ServeRig(Rig):
    scenarios = tuple(each for each in SCENARIOS if each.name != "actor")  # which needs the engine rig's own actor
    situations = {"busy": 1, "new-session": 3, "cold": 600}  # noqa: RUF012
    """In "cold" the process has just started, and has no helper yet."""

    def __init__(self, folder):
        super().__init__(folder)
        self._served = None
        self._open_sessions = set()

    def prepare(self, scenario, situation):
        if situation == "cold":
            self.shut_down()
        if self._served is None or self._served.call("stats") is None:
            self.shut_down()
            self._served = self.start()
            self._served.call("stats")
        if situation == "new-session":
            self.close_session(scenario)

    def start(self):
        return Served(self.board, "serve")

    def project_of(self, scenario):
        return self.folder / scenario.name

    def open_session(self, scenario):
        if scenario.name not in self._open_sessions:
            catalog = {"local": scenario.entries}
            self._served.call("session.open", id=scenario.name, catalog=catalog, cwd=str(self.project_of(scenario)))
            self._open_sessions.add(scenario.name)

    def close_session(self, scenario):
        self._served.call("session.close", session=scenario.name)
        self._open_sessions.discard(scenario.name)

    def send(self, scenario, situation, fault):
        self.open_session(scenario)
        event = scenario.event.to_dict() | {"toolCallId": str(self.serial)}
        context = {"model": str(self.serial)}
        result = self._served.call(
            "session.evaluate", session=scenario.name, event=event, context=context, canRewrite=True
        )
        if result is None:  # The host gets no leave to go on.
            self._open_sessions.discard(scenario.name)
            return Reply(proceeds=False, result="", text="it could not answer")
        plan = result["plan"]
        text = plan.get("result") and "".join(block["text"] for block in plan["result"]["content"])
        return Reply(plan["step"] == "proceed", plan.get("input"), text, json.dumps(result))

    def check_aftermath(self, scenario, reply):
        def find_problem():
            stats = self._served.call("stats")
            return stats and next((f"a leak: {name} is not 0" for name in _COUNTS if stats[name]), None)

        settle(find_problem)

    def shut_down(self):
        served, self._served = self._served, None
        self._open_sessions.clear()
        try:
            if served:
                settle(leak_in_helpers)
                served.close()
            settle(lambda: descendants() and "a leak: processes outlive `hookit serve`")
        finally:
            end_descendants()
