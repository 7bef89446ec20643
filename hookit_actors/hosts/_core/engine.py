"""Building the Engine of a process that guards agents."""

import contextlib
import logging
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from hookit_actors import Engine, HookActor
from hookit_actors._catalog.files import agent_directory
from hookit_actors.hosts._core.history import AgentHistory
from hookit_actors.hosts._core.observers import enabled_observers

STATE_FILE = "hookit-state.sqlite"

Warn = Callable[[str, str | None], None]
"""Takes a line for the user, and the id of the session that it is about, if any. It is called on any thread."""


class _WarningForwarder(logging.Handler):
    def __init__(self, warn: Warn) -> None:
        super().__init__(logging.WARNING)
        self._warn = warn

    def emit(self, record: logging.LogRecord) -> None:
        first_line = record.getMessage().partition("\n")[0]
        self._warn(first_line, getattr(record, "session_id", None))


@contextlib.contextmanager
def open_engine(
    *,
    warn: Warn,
    actors: Mapping[str, Callable[[], HookActor]] | None = None,
    base_env: Mapping[str, str] | None = None,
    state: Path | None = None,
) -> Iterator[Engine]:
    """The process's one Engine. While it is open, what the package logs as a warning goes to `warn`."""
    logger = logging.getLogger("hookit_actors")
    handler = _WarningForwarder(warn)
    logger.addHandler(handler)
    try:
        state = state or agent_directory() / STATE_FILE
        observers = [AgentHistory, *enabled_observers()]
        with Engine(actors=actors, observers=observers, base_env=base_env, state=state) as engine:
            yield engine
    finally:
        logger.removeHandler(handler)
