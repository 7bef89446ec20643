"""Keeping each session's count of corrective turns in the state file."""

import threading
from pathlib import Path

import attrs

from hookit_actors._actors.base import Actor
from hookit_actors._evaluation.verdict import AFRESH, Failure, Retries
from hookit_actors._model.faults import logger
from hookit_actors._model.state import StateKey
from hookit_actors._state.file import StateFile
from hookit_actors.errors import EngineError

_CLOSE_TIMEOUT_SECONDS = 5.0


@attrs.frozen(eq=False, repr=False)
class _Save:
    session_id: str


class RetryKeeper(Actor):
    """Writes the counts for the Aggregator, which must not wait for a disk.

    A count that cannot be read or written only allows more corrective turns, so that gives a warning and no failure.
    """

    def __init__(self, path: Path) -> None:
        super().__init__("RetryKeeper")
        self._writer = StateFile(path)
        self._reader = StateFile(path)
        self._latest: dict[str, Retries] = {}  # by session id, while a `_Save` is on its way
        self._lock = threading.RLock()
        self._has_warned = False

    def load(self, session_id: str) -> Retries:
        """For the thread that opens the session."""
        latest = self._latest.get(session_id)
        if latest is not None:
            return latest
        try:
            stored = self._reader.read(_key(session_id))
        except EngineError as error:
            self._warn(error)
            return AFRESH
        if not stored:
            return AFRESH
        return Retries(tuple(Failure(*each) for each in stored["failures"]), stored["turns"])

    def save(self, session_id: str, retries: Retries) -> None:
        """For any thread."""
        with self._lock:
            self._latest[session_id] = retries
        if self.actor_ref.is_alive():
            self.actor_ref.tell(_Save(session_id))

    def on_start(self) -> None:
        try:
            self._writer.drop_old_sessions()
        except EngineError as error:
            self._warn(error)

    def on_receive(self, message: _Save) -> None:
        retries = self._latest.get(message.session_id)
        if retries is None:  # an earlier message has saved it
            return
        try:
            with self._writer.open(_key(message.session_id)) as stored:
                stored.clear()
                if retries != AFRESH:
                    stored.update(retries._asdict())
        except EngineError as error:
            self._warn(error)
        with self._lock:
            if self._latest[message.session_id] is retries:
                del self._latest[message.session_id]

    def close(self) -> None:
        self.ask_to_stop()
        if self.join(_CLOSE_TIMEOUT_SECONDS):
            self._writer.close()
            self._reader.close()

    def _warn(self, error: EngineError) -> None:
        if not self._has_warned:
            self._has_warned = True
            logger.warning("Counts of corrective turns are not kept, since %s", error)


def _key(session_id: str) -> StateKey:
    return StateKey("session", session_id, actor="", key="corrective-turns")  # no actor's name is empty
