"""Asking Codex about its hooks. It skips one that is not trusted, in silence, and only it can work out the trust."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hookit_actors import HookitError
from hookit_actors.hosts.agents._common.answer import Json

_SECONDS = 60


class CodexServer:
    """A running `codex app-server`, which speaks JSON-RPC in lines."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin
        assert process.stdout
        self._input = process.stdin
        self._output = process.stdout
        self._requests = 0

    def hooks(self, cwd: Path) -> list[Json]:
        """The hooks that Codex would run in this folder if it trusted them."""
        hooks: list[Json] = self.request("hooks/list", {"cwds": [str(cwd)]})["data"][0]["hooks"]
        return hooks

    def write_states(self, states: dict[str, Json | None]) -> None:
        """Set what Codex keeps for each hook, by its key. None forgets it."""
        edits = [
            {
                "keyPath": f"hooks.state.{json.dumps(key, ensure_ascii=False)}",
                "mergeStrategy": "replace",
                "value": state,
            }
            for key, state in states.items()
        ]
        if edits:
            self.request("config/batchWrite", {"edits": edits})

    def request(self, method: str, parameters: Json) -> Any:
        self._requests += 1
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps({"id": self._requests, "method": method, "params": parameters}), file=self._input)
            self._input.flush()
        for line in self._output:
            reply = json.loads(line) if line.startswith("{") else {}
            if reply.get("id") == self._requests and "method" not in reply:
                if "error" in reply:
                    raise HookitError(f"`codex app-server` refused {method}: {reply['error'].get('message')}")
                return reply["result"]
        raise HookitError(f"`codex app-server` did not answer {method}")


@contextlib.contextmanager
def codex_server() -> Iterator[CodexServer]:
    program = shutil.which("codex")
    if program is None:
        raise HookitError("`codex` is not on PATH")
    process = subprocess.Popen(
        [program, "app-server"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
        start_new_session=True,  # What is on PATH is often a script, with the real program as its child.
    )
    deadline = threading.Timer(_SECONDS, os.killpg, (process.pid, signal.SIGKILL))
    deadline.start()
    try:
        with process:
            server = CodexServer(process)
            server.request("initialize", {"clientInfo": {"name": "hookit", "version": "1"}})
            yield server
    finally:
        deadline.cancel()
