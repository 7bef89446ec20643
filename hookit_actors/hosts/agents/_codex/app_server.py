"""Asking Codex about its hooks. It skips one that is not trusted, in silence, and only it can work out the trust."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from hookit_actors import HookitError
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.stdio_server import stdio_server


class CodexServer:
    """A running `codex app-server`, which speaks JSON-RPC in lines."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._input = requests
        self._output = replies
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
            request = {"id": self._requests, "method": method, "params": parameters}
            self._input.write(f"{json.dumps(request)}\n".encode())
            self._input.flush()
        for line in self._output:
            reply = json.loads(line) if line.startswith(b"{") else {}
            if reply.get("id") == self._requests and "method" not in reply:
                if "error" in reply:
                    raise HookitError(f"`codex app-server` refused {method}: {reply['error'].get('message')}")
                return reply["result"]
        raise HookitError(f"`codex app-server` did not answer {method}")


@contextlib.contextmanager
def codex_server() -> Iterator[CodexServer]:
    with stdio_server(["codex", "app-server"]) as (requests, replies):
        server = CodexServer(requests, replies)
        server.request("initialize", {"clientInfo": {"name": "hookit", "version": "1"}})
        yield server
