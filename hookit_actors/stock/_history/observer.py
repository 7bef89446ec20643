"""The History Observer."""

import contextlib
import logging
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from hookit_actors import Answer, Observer, Record
from hookit_actors.stock._cleaning import WITHHELD, SecretCleaner
from hookit_actors.stock._history.entries import AnswerEntry, Entry, answer_entry_of, entry_of
from hookit_actors.stock._history.files import HistoryError, HistoryFiles
from hookit_actors.stock._history.time_shares import TimeShares

if TYPE_CHECKING:
    from hookit_actors.stock._history.writer import Writer

_DAY = 24 * 60 * 60
_LEAST_BYTES = 2**18
_BEHIND_SECONDS = 2.0


class History(Observer):
    """Keeps, in an SQLite file that `hookit log` reads, each Evaluation in which a Hook applied or that failed closed.

    The oldest go once they are `max_age` seconds old, or the file would be larger than `max_bytes`. Several processes
    may share the file. If it cannot be written, Events are judged as ever and one warning is logged.
    """

    def __init__(self, path: str | os.PathLike[str], *, max_age: float = 30 * _DAY, max_bytes: int = 2**26) -> None:
        if not max_age > 0:
            raise ValueError("max_age must be a number of seconds above 0")
        if not max_bytes >= _LEAST_BYTES:
            raise ValueError(f"max_bytes must be {_LEAST_BYTES} or more")
        self._files = HistoryFiles(path)
        self._max_age = max_age
        self._max_bytes = max_bytes
        self._time_shares = TimeShares()
        self._writer: Writer | None = None
        self._session_id: str | None = None  # of the latest Record, whose user gets a notice
        self._has_told_of_failure = False

    def observe(self, record: Record) -> None:
        is_unjudged = record.outcome.passed and not record.outcome.results
        if is_unjudged or self._files.is_off():
            return
        with self._cleaner(record, waiting_since=record.started_at + record.duration) as cleaner:
            entry = entry_of(record, cleaner)
        self._add(entry, record.session_id)

    def answered(self, answer: Answer) -> None:
        if self._files.is_off():
            return
        with self._cleaner(answer, waiting_since=answer.given_at) as cleaner:
            entry = answer_entry_of(answer, cleaner)
        if entry.session != WITHHELD:  # It could be taken for the answer to another session's question.
            self._add(entry, answer.session_id)

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()

    @contextlib.contextmanager
    def _cleaner(self, news: Record | Answer, *, waiting_since: float) -> Iterator[SecretCleaner]:
        """While Records pile up, the texts of a group that has had its share of time are withheld unread."""
        owner = ("session", news.session_id) if news.group is None else ("group", news.group)
        is_behind = time.time() - waiting_since > _BEHIND_SECONDS
        must_withhold = is_behind and self._time_shares.is_used_up(owner)
        cleaner = SecretCleaner((lambda _text: None) if must_withhold else news.redact)
        yield cleaner
        self._time_shares.charge(owner, cleaner.seconds_spent)

    def _add(self, entry: Entry | AnswerEntry, session_id: str) -> None:
        self._session_id = session_id
        try:
            self._writer = self._writer or self._new_writer()
            self._writer.add(entry)
        except (HistoryError, ImportError) as error:  # Python can be built without sqlite3.
            if not self._has_told_of_failure:
                self._tell(f"The history in {self._files.database} cannot be written: {error}. Hooks work as ever.")
            self._has_told_of_failure = True

    def _new_writer(self) -> "Writer":
        from hookit_actors.stock._history.writer import Writer  # Loading SQLite would delay the first Event.

        return Writer(self._files, max_age=self._max_age, max_bytes=self._max_bytes, on_damage=self._tell_of_damage)

    def _tell_of_damage(self, damaged: Path) -> None:
        self._tell(f"The history was damaged, so a new one begins. The old one is now {damaged}.")

    def _tell(self, notice: str) -> None:
        logging.getLogger("hookit_actors").warning("%s", notice, extra={"session_id": self._session_id})
