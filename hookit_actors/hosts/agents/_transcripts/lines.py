"""Transcripts in JSON Lines, which most agents write."""

import abc
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import Path
from typing import ClassVar, NamedTuple

import attrs

from hookit_actors import EventError
from hookit_actors._model.jsonlines import JsonLine, LineTooLong, UndecodableRest, read_json_lines
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._transcripts.records import (
    BAD_RECORD,
    AgentCall,
    RecordedCall,
    Unreadable,
    as_hooks_see_it,
    why_unreadable,
)

_LONGEST_LINE = 64 * 2**20
_MOST_RECENT_IDS = 10_000


class LineReader(abc.ABC):
    """One agent's format. An instance is given the records of one file, in order."""

    agent: ClassVar[str]

    def __init__(self, directory: str) -> None:
        self.directory = directory

    @staticmethod
    @abc.abstractmethod
    def files() -> Iterable[Path]:
        """The user's transcripts, of all projects."""

    @staticmethod
    @abc.abstractmethod
    def recognises(record: Json) -> bool:
        """Whether only this agent writes such a record."""

    @staticmethod
    @abc.abstractmethod
    def directory_in(record: Json, file: Path) -> object:
        """The session's directory, if this record tells it."""

    @abc.abstractmethod
    def calls(self, record: Json) -> Iterator[AgentCall]:
        """Raises one of BAD_RECORD."""


class RecentIds:
    """For formats that tell of one call in several records, which stand close together."""

    def __init__(self) -> None:
        self._ids: OrderedDict[Hashable, None] = OrderedDict()

    def __contains__(self, id: Hashable) -> bool:
        return id in self._ids

    def add(self, id: Hashable) -> None:
        self._ids[id] = None
        if len(self._ids) > _MOST_RECENT_IDS:
            self._ids.popitem(last=False)


class Line(NamedTuple):
    number: int
    size: int
    record: Json


def read_lines(file: Path) -> Iterator[Line | Unreadable]:
    """Raises OSError."""
    with file.open("rb") as stream:
        for line in read_json_lines(stream, longest=_LONGEST_LINE):
            if isinstance(line.fault, UndecodableRest):
                yield Unreadable(file, None, f"from line {line.number} on, it is not {line.fault}")
                return
            try:
                yield Line(line.number, len(line.text) + 1, _record_in(line))
            except EventError as error:
                yield Unreadable(file, line.number, str(error))


def _record_in(line: JsonLine) -> Json:
    try:
        record = line.parse()
    except LineTooLong as error:
        raise EventError(f"is longer than {_LONGEST_LINE // 2**20} MiB") from error
    except UnicodeEncodeError as error:
        raise EventError("is not UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise EventError("is not JSON, or is cut short") from error
    if not isinstance(record, dict):
        raise EventError("is not a JSON object")
    return record


@attrs.frozen
class LinesTranscript:
    file: Path
    reader: type[LineReader]
    directory: str
    is_directory_assumed: bool = attrs.field(default=False, kw_only=True)

    @property
    def agent(self) -> str:
        return self.reader.agent

    def read(self, advance: Callable[[int], object]) -> Iterator[RecordedCall | Unreadable]:
        reader = self.reader(self.directory)
        try:
            for line in read_lines(self.file):
                if isinstance(line, Unreadable):
                    yield line
                else:
                    advance(line.size)
                    yield from self._calls(reader, line)
        except OSError as error:
            yield Unreadable(self.file, None, f"cannot be read: {error.strerror}")

    def _calls(self, reader: LineReader, line: Line) -> Iterator[RecordedCall | Unreadable]:
        try:
            for call in reader.calls(line.record):
                try:
                    yield from as_hooks_see_it(self.agent, call, self.file, line.number)
                except BAD_RECORD as error:  # The line's other calls still count.
                    yield Unreadable(self.file, line.number, why_unreadable(error))
        except BAD_RECORD as error:
            yield Unreadable(self.file, line.number, why_unreadable(error))
