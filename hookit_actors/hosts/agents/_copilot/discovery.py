"""Asking Copilot CLI which hooks it would run."""

import contextlib
import json

from hookit_actors import HookitError
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.stdio_server import stdio_server

_REQUEST = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "hooks.discover", "params": {}}).encode()


def discover_hooks() -> list[Json]:
    """Return the user's and the managed hooks. It opens no session. Raises HookitError if Copilot does not say."""
    command = ["copilot", "--server", "--stdio", "--no-auto-update"]
    with contextlib.suppress(OSError, ValueError, LookupError), stdio_server(command) as (requests, replies):
        requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(_REQUEST), _REQUEST))
        requests.flush()
        for header in replies:
            if header.startswith(b"Content-Length:") and replies.readline():
                reply = json.loads(replies.read(int(header.partition(b":")[2])))
                if reply.get("id") == 1 and "method" not in reply:
                    return list(reply["result"]["hooks"])
    raise HookitError("`copilot --server` does not list its hooks")
