"""The log that `PIHOOKIT_LOG_ENV=true` asks for: the variables of each Invocation."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

from hookit_actors._evaluation.command_input import CommandInput

_FLAGS = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK


def append(directory: Path, event: str, command_input: CommandInput, invocations: int) -> None:
    """Add one line for each Invocation to today's file. Raises OSError."""
    now = datetime.now(UTC)
    variables = {**command_input.variables, **command_input.uncarried}
    record = {
        "ts": now.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "event": event,
        "env": {name.decode(): value.decode(errors="replace") for name, value in variables.items()},
    }
    line = json.dumps(record).encode() + b"\n"
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(directory / f"{now:%Y-%m-%d}.jsonl", _FLAGS, 0o600)
    with open(descriptor, "wb", buffering=0) as file:
        os.fchmod(descriptor, 0o600)
        for _ in range(invocations):
            file.write(line)
