"""Evaluating a stream of Events: a session's in order, sessions side by side, and Outcomes in input order."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from queue import SimpleQueue

import attrs

from hookit_actors import Outcome, Session
from hookit_actors._cli.lines import BadLine, EventLine

# How far reading may run ahead of printing.
_MOST_LINES_AHEAD = 1024
_MOST_BYTES_AHEAD = 64 * 2**20


@attrs.define
class _Turn:
    """A line's Event, with its Outcome once that is known."""

    line: EventLine
    outcome: Outcome | None = None


class _ReadAhead:
    """Counts the lines that were read and are not yet printed."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._lines = 0
        self._bytes = 0

    def add(self, line: EventLine | BadLine) -> None:
        with self._changed:
            self._lines += 1
            self._bytes += line.size

    def remove(self, line: EventLine | BadLine) -> None:
        with self._changed:
            self._lines -= 1
            self._bytes -= line.size
            self._changed.notify()

    def wait_for_room(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._lines < _MOST_LINES_AHEAD and self._bytes < _MOST_BYTES_AHEAD)


class Replay:
    """Iterate over it for each line with its Outcome. Only the iterating thread changes its state."""

    def __init__(self, lines: Iterable[EventLine | BadLine], open_session: Callable[[str | None], Session]) -> None:
        self._lines = lines
        self._open_session = open_session
        self._sessions: dict[str | None, Session] = {}
        self._waiting: dict[str | None, deque[_Turn]] = {}  # for each busy session; the first is being evaluated
        self._unprinted: deque[_Turn | BadLine] = deque()
        self._tasks: SimpleQueue[Callable[[], object]] = SimpleQueue()  # from other threads, to run on ours
        self._read_ahead = _ReadAhead()
        self._is_reading = True

    def __iter__(self) -> Iterator[tuple[EventLine, Outcome] | BadLine]:
        threading.Thread(target=self._read, name="hookit-reader", daemon=True).start()
        while self._is_reading or self._unprinted:
            task = self._tasks.get()
            task()
            yield from self._take_finished()

    def _take_finished(self) -> Iterator[tuple[EventLine, Outcome] | BadLine]:
        while self._unprinted:
            first = self._unprinted[0]
            if isinstance(first, BadLine):
                yield first
                self._read_ahead.remove(first)
            elif first.outcome is not None:
                yield first.line, first.outcome
                self._read_ahead.remove(first.line)
            else:
                return
            self._unprinted.popleft()

    def _read(self) -> None:
        """Runs on the reader's thread."""
        failure: BaseException | None = None
        try:
            for line in self._lines:
                self._read_ahead.add(line)
                self._tasks.put(partial(self._on_line, line))
                self._read_ahead.wait_for_room()
        except BaseException as error:
            failure = error
        self._tasks.put(partial(self._on_end_of_input, failure))

    def _on_end_of_input(self, failure: BaseException | None) -> None:
        if failure:
            raise failure
        self._is_reading = False

    def _on_line(self, line: EventLine | BadLine) -> None:
        if isinstance(line, BadLine):
            self._unprinted.append(line)
            return
        turn = _Turn(line)
        self._unprinted.append(turn)
        waiting = self._waiting.setdefault(line.session, deque())
        waiting.append(turn)
        if len(waiting) == 1:
            self._submit(line)

    def _submit(self, line: EventLine) -> None:
        if line.session not in self._sessions:
            self._sessions[line.session] = self._open_session(line.session)
        pending = self._sessions[line.session].submit(line.event, context=line.context)
        pending.add_done_callback(lambda outcome: self._tasks.put(partial(self._on_outcome, line.session, outcome)))

    def _on_outcome(self, session_id: str | None, outcome: Outcome) -> None:
        waiting = self._waiting[session_id]
        waiting.popleft().outcome = outcome
        if waiting:
            self._submit(waiting[0].line)
        else:
            del self._waiting[session_id]
