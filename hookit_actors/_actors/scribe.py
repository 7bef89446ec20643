"""The Scribe does for the stages what would hold them up: writing a large Event's JSON, and the environment log."""

import contextlib
import json
import os
import time
from datetime import UTC, datetime
from pathlib import Path

from hookit_actors._actors.messages import Write
from hookit_actors._actors.stage import Pipeline, Stage
from hookit_actors._rules.environment import Briefing

_BREATH_SECONDS = 0.00005


class Scribe(Stage[Write]):
    def __init__(self, pipeline: Pipeline, log_directory: Path | None) -> None:
        super().__init__(pipeline)
        self._log_directory = log_directory

    def handle(self, message: Write) -> None:
        round_, matches = message.round, message.matches
        if message.draft and round_.ticket.stopped:
            self.pipeline.invoke(round_, matches)
            return
        draft = message.draft or round_.draft((hook for hook, _ in matches), whole=bool(self._log_directory))
        try:
            next(draft)
        except StopIteration as done:
            if self._log_directory:
                with contextlib.suppress(OSError):
                    _log(self._log_directory, round_.event.name, done.value, len(matches))
            self.pipeline.invoke(round_, matches, done.value)
        else:
            time.sleep(_BREATH_SECONDS)  # hands over the GIL, which other threads would wait 5 ms for
            self.pipeline.tell("Scribe", Write(round_, matches, draft))


def _log(directory: Path, event: str, briefing: Briefing, invocations: int) -> None:
    now = datetime.now(UTC)
    variables = {**briefing.variables, **briefing.uncarried}
    record = {
        "ts": now.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "event": event,
        "env": {name.decode(): value.decode(errors="replace") for name, value in variables.items()},
    }
    line = json.dumps(record).encode() + b"\n"
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK
    with open(os.open(directory / f"{now:%Y-%m-%d}.jsonl", flags, 0o600), "wb", buffering=0) as file:
        os.fchmod(file.fileno(), 0o600)
        for _ in range(invocations):
            file.write(line)
