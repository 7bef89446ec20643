"""Evaluating a stream of Events: a session's in order, sessions side by side, and Outcomes in input order."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from queue import SimpleQueue

import attrs

from hookit_actors import Outcome, Pending, Session
from hookit_actors._cli.lines import BadLine, EventLine

# How far reading may run ahead of printing.
_WINDOW_EVENTS = 1024
_WINDOW_BYTES = 64 * 2**20


@attrs.define
class _Item:
    line: EventLine | BadLine
    pending: Pending | None = None


class Replay:
    def __init__(self, lines: Iterable[EventLine | BadLine], open_session: Callable[[str | None], Session]) -> None:
        self._lines, self._open_session = lines, open_session
        self._sessions: dict[str | None, Session] = {}
        self._turns: dict[str | None, deque[_Item]] = {}  # of the busy sessions; the first is being evaluated
        self._window: deque[_Item] = deque()
        self._news: SimpleQueue[Callable[[], object]] = SimpleQueue()  # from other threads, to run on ours
        self._room = threading.Condition()
        self._ahead = self._ahead_bytes = 0
        self._reading = True

    def __iter__(self) -> Iterator[tuple[EventLine, Outcome] | BadLine]:
        threading.Thread(target=self._read, name="hookit-reader", daemon=True).start()
        while self._reading or self._window:
            self._news.get()()
            while self._window:
                line, pending = self._window[0].line, self._window[0].pending
                if isinstance(line, BadLine):
                    yield line
                elif pending and pending.done():
                    yield line, pending.result()
                else:
                    break
                self._window.popleft()
                self._account(-1, line)

    def _account(self, sign: int, line: EventLine | BadLine) -> None:
        with self._room:
            self._ahead += sign
            self._ahead_bytes += sign * line.size
            self._room.notify()

    def _read(self) -> None:
        failure: BaseException | None = None
        try:
            for line in self._lines:
                self._account(+1, line)
                self._news.put(lambda line=line: self._arrived(line))  # type: ignore[misc]
                with self._room:
                    self._room.wait_for(lambda: self._ahead < _WINDOW_EVENTS and self._ahead_bytes < _WINDOW_BYTES)
        except BaseException as error:
            failure = error
        self._news.put(lambda: self._input_ended(failure))

    def _input_ended(self, failure: BaseException | None) -> None:
        if failure:
            raise failure
        self._reading = False

    def _arrived(self, line: EventLine | BadLine) -> None:
        self._window.append(item := _Item(line))
        if isinstance(line, EventLine):
            turns = self._turns.setdefault(line.session, deque())
            turns.append(item)
            if len(turns) == 1:
                self._submit(item)

    def _submit(self, item: _Item) -> None:
        line = item.line
        assert isinstance(line, EventLine)
        if line.session not in self._sessions:
            self._sessions[line.session] = self._open_session(line.session)
        item.pending = self._sessions[line.session].submit(line.event, context=line.context)
        item.pending.add_done_callback(lambda _: self._news.put(lambda: self._answered(line.session)))

    def _answered(self, session: str | None) -> None:
        turns = self._turns[session]
        turns.popleft()
        if turns:
            self._submit(turns[0])
        else:
            del self._turns[session]
