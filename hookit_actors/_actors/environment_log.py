"""The log that `PIHOOKIT_LOG_ENV=true` asks for: the variables of each Invocation."""

import contextlib
import json
import os
from datetime import UTC, datetime
from pathlib import Path

import attrs
import pykka

from hookit_actors._actors.base import OnDemandActor
from hookit_actors._evaluation.command_input import CommandInput
from hookit_actors._model.faults import log_fault
from hookit_actors._process.threads import NoThreadError

_FLAGS = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK
_MAX_BACKLOG = 10_000


@attrs.frozen(eq=False, repr=False)
class _Append:
    time: datetime
    event: str
    command_input: CommandInput
    invocations: int


class EnvironmentLog(OnDemandActor):
    """Writes the log on a thread of its own, so that a slow disk holds up no stage. A failure changes no Outcome."""

    def __init__(self, directory: Path) -> None:
        super().__init__("EnvironmentLog")
        self._directory = directory

    def append(self, event: str, command_input: CommandInput, invocations: int) -> None:
        """Have one line for each Invocation added to today's file. Any thread may call this."""
        with contextlib.suppress(NoThreadError, pykka.ActorDeadError):
            if len(self.actor_inbox) < _MAX_BACKLOG and self.launch_once():
                self.actor_ref.tell(_Append(datetime.now(UTC), event, command_input, invocations))

    def on_receive(self, message: _Append) -> None:
        try:
            self._write(message)
        except BaseException as error:  # under pykka, anything but an Exception stops every actor in the process
            log_fault(error, "the environment log")

    def _write(self, message: _Append) -> None:
        variables = {**message.command_input.variables, **message.command_input.uncarried}
        record = {
            "ts": message.time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "event": message.event,
            "env": {name.decode(): value.decode(errors="replace") for name, value in variables.items()},
        }
        line = json.dumps(record).encode() + b"\n"
        self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(self._directory / f"{message.time:%Y-%m-%d}.jsonl", _FLAGS, 0o600)
        with open(descriptor, "wb", buffering=0) as file:
            os.fchmod(descriptor, 0o600)
            for _ in range(message.invocations):
                file.write(line)
