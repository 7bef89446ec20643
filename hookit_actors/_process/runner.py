"""The one thread that watches every child process and timer of an Engine."""

import threading
from collections.abc import Mapping

from hookit_actors._model.faults import log_fault
from hookit_actors._process.commands import Commands
from hookit_actors._process.loop import Loop
from hookit_actors._process.searches import Searches


class Runner:
    def __init__(self, ambient: Mapping[bytes, bytes], max_commands: int) -> None:
        self.loop = Loop(on_error=lambda error: log_fault(error, "the process runner"))
        self.commands = Commands(self.loop, ambient, max_commands)
        self.searches = Searches(self.loop)
        self.workers = self.searches.workers
        self._thread = threading.Thread(target=self.loop.run, name="hookit-Runner", daemon=True)
        self._thread.start()

    def close(self) -> None:
        for step in (self.commands.close, self.searches.close, self.loop.stop):
            self.loop.call_soon(step)
        self._thread.join(5)
