"""The folders that a person has added to a session. Agents tell of them only in their transcripts."""

import contextlib
import json
import os
from collections.abc import Callable
from typing import Any, NamedTuple

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.tools import texts_in


class DirectoryRecords(NamedTuple):
    """The records of a transcript that list them. The latest counts."""

    key: bytes
    """A text that each such record holds, so that the others need not be parsed."""

    read: Callable[[Json], Any]
    """Return the list in such a record. For any other, it may raise."""


class AddedDirectories:
    """Follows one session's transcript as it grows."""

    def __init__(self, records: DirectoryRecords | None) -> None:
        self._records = records
        self._offsets: dict[str, int] = {}  # A subagent may have a transcript of its own.
        self._directories: tuple[str, ...] = ()

    def current(self, transcript: str | None) -> tuple[str, ...]:
        if self._records and transcript and os.path.isfile(transcript):
            with contextlib.suppress(OSError), open(transcript, "rb") as file:
                file.seek(self._offsets.setdefault(transcript, 0))
                for line in file:
                    if not line.endswith(b"\n"):  # The agent is still writing it.
                        break
                    self._offsets[transcript] += len(line)
                    if self._records.key in line:
                        with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
                            self._directories = tuple(texts_in(self._records.read(json.loads(line))))
        return self._directories
