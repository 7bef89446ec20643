"""Finding a project's transcripts, and telling whose a file is."""

import contextlib
import itertools
import sqlite3
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from hookit_actors import EventError
from hookit_actors._model.text import printable
from hookit_actors.hosts.agents import _table
from hookit_actors.hosts.agents._transcripts.database import DatabaseTranscript, is_database
from hookit_actors.hosts.agents._transcripts.lines import Line, LineReader, LinesTranscript, read_lines
from hookit_actors.hosts.agents._transcripts.records import Transcript, Unreadable, is_inside

_LINE_READERS = [each for each in _table.transcript_readers().values() if issubclass(each, LineReader)]
_DATABASES = [each for each in _table.transcript_readers().values() if issubclass(each, DatabaseTranscript)]
_FILE_PATTERNS = ["*.jsonl", *(each.file_pattern for each in _DATABASES)]
_LINES_LOOKED_AT = 1000
_NO_TRANSCRIPT = (
    f"is not a transcript of {', '.join(_table.AGENTS[each.agent] for each in _LINE_READERS)}, which have one JSON "
    f"object on each line, nor the database of {', '.join(_table.AGENTS[each.agent] for each in _DATABASES)}"
)


@attrs.frozen
class _Head:
    """What the first lines of a file tell."""

    reader: type[LineReader] | None
    directory: str | None


def find_transcripts(project: str) -> Iterator[Transcript | Unreadable]:
    """Those of the sessions that began in this folder or below it. `project` has no symlinks."""
    for reader in _LINE_READERS:
        for file in sorted(filter(Path.is_file, reader.files())):
            try:
                directory = _read_head(file, [reader]).directory
            except OSError as error:
                yield Unreadable(file, None, f"cannot be read: {error.strerror}")
                continue
            if directory and is_inside(directory, project):
                yield LinesTranscript(file, reader, directory)
    for database in _DATABASES:
        for file in sorted(filter(Path.is_file, database.files())):
            try:
                transcript = database(file, wanted=lambda directory: is_inside(directory, project))
            except sqlite3.Error as error:
                yield Unreadable(file, None, f"cannot be read: {error}")
                continue
            if transcript.directories:
                yield transcript


def named_transcripts(path: Path, usual_directory: str) -> list[Transcript]:
    """A file, or the transcripts below a folder. `usual_directory` is for those that do not tell theirs.

    Raises EventError or OSError if there are none.
    """
    if not path.is_dir():
        return [_recognise(path, usual_directory)]
    transcripts = []
    for file in sorted(file for pattern in _FILE_PATTERNS for file in path.rglob(pattern)):
        with contextlib.suppress(EventError):
            transcripts.append(_recognise(file, usual_directory))
    if not transcripts:
        raise EventError(f"{printable(path)}: holds no transcript")
    return transcripts


def _recognise(file: Path, usual_directory: str) -> Transcript:
    if not stat.S_ISREG(file.stat().st_mode):
        raise EventError(f"{printable(file)}: is not a regular file; save it as one first")
    if is_database(file):
        return _open_database(file)
    head = _read_head(file, _LINE_READERS)
    if head.reader is None:
        raise EventError(f"{printable(file)}: {_NO_TRANSCRIPT if file.stat().st_size else 'is empty'}")
    if head.directory is None:
        return LinesTranscript(file, head.reader, usual_directory, is_directory_assumed=True)
    return LinesTranscript(file, head.reader, head.directory)


def _open_database(file: Path) -> Transcript:
    objections = []
    for database in _DATABASES:
        try:
            return database(file)
        except sqlite3.Error as error:
            objections.append(f"as {_table.AGENTS[database.agent]}'s database: {printable(error)}")
    raise EventError(f"{printable(file)}: cannot be read {'; nor '.join(objections)}")


def _read_head(file: Path, readers: Sequence[type[LineReader]]) -> _Head:
    reader = None
    for line in itertools.islice(read_lines(file), _LINES_LOOKED_AT):
        if not isinstance(line, Line):
            continue
        reader = reader or next((each for each in readers if each.recognises(line.record)), None)
        directory = reader.directory_in(line.record, file) if reader else None
        if isinstance(directory, str) and directory:
            return _Head(reader, directory)
    return _Head(reader, None)
