"""What must outlast a server, which ends whenever it is idle. It is kept in the file of durable state."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import attrs

from hookit_actors import EngineError
from hookit_actors._model.state import StateKey
from hookit_actors._state.file import StateFile

MAX_UNTOLD = 10
_OWNER = "hookit/server"  # It stands in the place of an actor's name.
_UNTOLD = StateKey("session", "", _OWNER, "untold")


@attrs.define(kw_only=True)
class Carryover:
    """What one session's answers leave for its later ones. The names of the fields are a stored format."""

    context: list[str] = attrs.field(factory=list)
    """For the model, with the next answer that can carry it."""

    next_turn: list[str] = attrs.field(factory=list)
    """For the model, with the user's next prompt."""

    continuation: str | None = None
    """What the model was last sent on with. Some agents hand it back as if the user had typed it."""

    continuations: int = 0
    """How many stops in a row were turned into another turn."""


class CarryoverStore:
    """No guard depends on it, so a file that cannot be used fails no Event: the server's memory then has to do."""

    def __init__(self, path: Path) -> None:
        self._file = StateFile(path)

    def load(self, session_key: str) -> Carryover:
        with contextlib.suppress(EngineError):
            stored = self._file.read(_key(session_key))
            return Carryover(**{name: stored[name] for name in attrs.fields_dict(Carryover) if name in stored})
        return Carryover()

    def save(self, session_key: str, carryover: Carryover) -> None:
        with contextlib.suppress(EngineError), self._file.open(_key(session_key)) as stored:
            stored.clear()
            stored.update(attrs.asdict(carryover, filter=lambda _, value: bool(value)))

    def add_untold(self, notices: Sequence[str]) -> bool:
        """Keep notices for the next session that opens, in any server. False if they could not be stored."""
        try:
            with self._file.open(_UNTOLD) as stored:
                stored["notices"] = [*stored.get("notices", ()), *notices][-MAX_UNTOLD:]
        except EngineError:
            return False
        return True

    def take_untold(self) -> list[str]:
        with contextlib.suppress(EngineError):
            if self._file.read(_UNTOLD):  # Most sessions need no write lock.
                with self._file.open(_UNTOLD) as stored:
                    return list(stored.pop("notices", ()))
        return []


def _key(session_key: str) -> StateKey:
    return StateKey("session", session_key, _OWNER, "carryover")
