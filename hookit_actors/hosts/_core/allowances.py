"""The calls that Hooks have stopped, and what a person has allowed. Both are kept in the file of durable state.

A project has two rows there, `stopped` and `allowances`, so that a call which passes reads only the second, and that is
usually absent. In version 1 each is `{"version": 1, "entries": […]}`, with the fields of the classes below.
"""

import contextlib
import getpass
import secrets
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

import attrs
import cattrs

from hookit_actors import EngineError, HookitError
from hookit_actors._model.entries import STARTER
from hookit_actors._model.state import StateKey
from hookit_actors._model.text import shortened
from hookit_actors._state.file import StateFile

_ONCE_SECONDS = 3600
LONGEST_SECONDS = 24 * 3600
_MOST_STOPPED = 100
_VERSION = 1
_OWNER = "hookit/allow"  # It stands in the place of an actor's name.
_ONLY_ONCE = (f"{STARTER}/protect-", f"{STARTER}/no-destructive-commands")


@attrs.frozen(kw_only=True)
class StoppedCall:
    id: str
    session: str
    digest: str
    text: str
    """The tool and its command or path, cleaned of secrets."""

    folder: str
    hooks: tuple[str, ...]
    obstacle: str | None = None
    """Why it cannot be allowed, if it cannot."""

    is_since_prompt: bool = True
    """Whether the person has sent its session no prompt since."""

    stopped_at: float = attrs.field(factory=time.time)

    @property
    def expires_at(self) -> float:
        return self.stopped_at + LONGEST_SECONDS


@attrs.frozen(kw_only=True)
class Allowance:
    text: str
    """That of the stopped call."""

    hooks: tuple[str, ...]
    digest: str | None
    """The one call that may pass, once. None lets every call pass these Hooks."""

    session: str | None = None
    """The one session that may use it. None is any in the project."""

    by: str | None
    expires_at: float


_Entry = TypeVar("_Entry", StoppedCall, Allowance)


class _Rows(Generic[_Entry]):
    """One list for each project, without the entries that have expired."""

    def __init__(self, path: Path, name: str, entry_class: type[_Entry]) -> None:
        self._name = name
        self._entry_class: type[_Entry] = entry_class
        # Two connections, so that no reader waits while a writer waits for the file's lock.
        self._reader = StateFile(path)
        self._writer = StateFile(path)

    def read(self, project: str) -> list[_Entry]:
        return self._entries(self._reader.read(self._key(project)))

    @contextlib.contextmanager
    def change(self, project: str) -> Iterator[list[_Entry]]:
        """No other thread or process changes the list until the block ends."""
        with self._writer.open(self._key(project)) as row:
            entries = self._entries(row)
            yield entries
            row.clear()
            if entries:
                row.update(version=_VERSION, entries=[attrs.asdict(entry) for entry in entries])

    def close(self) -> None:
        self._reader.close()
        self._writer.close()

    def _key(self, project: str) -> StateKey:
        return StateKey("session", project, _OWNER, self._name)  # In this scope, a row that nobody changes is dropped.

    def _entries(self, row: dict[str, Any]) -> list[_Entry]:
        if not row:
            return []
        if row.get("version") != _VERSION:
            raise EngineError("this project's allowances are from a later release of hookit-actors")
        entries = [cattrs.structure(entry, self._entry_class) for entry in row["entries"]]
        return [entry for entry in entries if time.time() < entry.expires_at]


class AllowanceStore:
    """For any thread. Its methods raise EngineError if the file cannot be used."""

    def __init__(self, state_file: Path) -> None:
        self._stopped = _Rows(state_file, "stopped", StoppedCall)
        self._allowances = _Rows(state_file, "allowances", Allowance)

    def stopped_calls(self, project: str) -> list[StoppedCall]:
        """The oldest first."""
        return self._stopped.read(project)

    def add_stopped(
        self,
        project: str,
        *,
        session: str,
        digest: str,
        text: str,
        folder: str,
        hooks: tuple[str, ...],
        obstacle: str | None,
    ) -> StoppedCall:
        """A call that its session tries again keeps its id, unless other Hooks stop it now."""
        with self._stopped.change(project) as calls:
            earlier = next((each for each in calls if (each.session, each.digest) == (session, digest)), None)
            stopped = StoppedCall(
                id=earlier.id if earlier and earlier.hooks == hooks else _unused_id(calls),
                session=session,
                digest=digest,
                text=text,
                folder=folder,
                hooks=hooks,
                obstacle=obstacle,
            )
            calls[:] = [*(each for each in calls if each is not earlier), stopped][-_MOST_STOPPED:]
        return stopped

    def drop_stopped(self, project: str, id: str) -> None:
        with self._stopped.change(project) as calls:
            calls[:] = [each for each in calls if each.id != id]

    def note_prompt(self, project: str, session: str) -> None:
        if any(each.session == session and each.is_since_prompt for each in self._stopped.read(project)):
            with self._stopped.change(project) as calls:
                calls[:] = [
                    attrs.evolve(each, is_since_prompt=False) if each.session == session else each for each in calls
                ]

    def allowances(self, project: str) -> list[Allowance]:
        return self._allowances.read(project)

    def add(self, project: str, allowance: Allowance) -> None:
        """It replaces an allowance for the same thing, so saying yes twice lets a call through only once."""
        with self._allowances.change(project) as allowances:
            allowances[:] = [*(each for each in allowances if _subject(each) != _subject(allowance)), allowance]

    def take(self, project: str, allowance: Allowance) -> bool:
        """Use it up. False if another call has, or it was revoked."""
        with self._allowances.change(project) as allowances:
            is_open = allowance in allowances
            if is_open:
                allowances.remove(allowance)
        return is_open

    def revoke(self, project: str) -> int:
        """End every allowance, and return how many there were."""
        with self._allowances.change(project) as allowances:
            count = len(allowances)
            allowances.clear()
        return count

    def close(self) -> None:
        self._stopped.close()
        self._allowances.close()


def allowance_for(
    call: StoppedCall, *, by: str | None, session: str | None = None, seconds: float | None = None
) -> Allowance:
    """A yes to this call, once, or with `seconds` to all that its Hooks would stop. Raises HookitError if barred."""
    if call.obstacle:
        raise HookitError(f"That call cannot be allowed, since {call.obstacle}.")
    only_once = [ref for ref in call.hooks if ref.startswith(_ONLY_ONCE)]
    if seconds is not None and only_once:
        raise HookitError(f"{only_once[0]} is never allowed for a time. `hookit allow {call.id}` allows the call once.")
    return Allowance(
        text=call.text,
        hooks=call.hooks,
        digest=call.digest if seconds is None else None,
        session=session,
        by=by,
        expires_at=time.time() + (seconds or _ONCE_SECONDS),
    )


def describe(allowance: Allowance) -> str:
    until = f"until {datetime.fromtimestamp(allowance.expires_at):%a %H:%M}"
    if allowance.digest is None:
        return f"Allowed {until}: whatever {', '.join(allowance.hooks)} would stop"
    return f"Allowed once, {until}: {shortened(allowance.text)}"


def local_user() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a uid that has no name.
        return None


def _subject(allowance: Allowance) -> str | tuple[str, ...]:
    return allowance.digest or allowance.hooks


def _unused_id(calls: list[StoppedCall]) -> str:
    used = {call.id for call in calls}
    while (id := secrets.token_hex(2)) in used:
        pass
    return id
