"""The child process that starts, feeds, times and reaps commands.

Out here they are safe from the host's GIL, SIGCHLD handling and descriptors, and they end even if the host is killed.
We are given the channel as stdin, and as stdout a table with a ROW for each slot, for the host to read if we die.
"""

import contextlib
import os
import signal
import socket
import struct
import time
from typing import Any

from hookit_actors._process.channel import Channel
from hookit_actors._process.fairness import FairQueue, Lane
from hookit_actors._process.loop import Loop, Timer
from hookit_actors._process.shells import Shells

ROW = struct.Struct("II")  # the process group to kill, and how many of the batch's commands may have started
OUTPUT_CHARACTERS = 2000
_OUTPUT_BYTES = 4 * OUTPUT_CHARACTERS + 4
_KILL_AFTER = 0.25
_BATCH_SECONDS = 0.02  # past this the rest goes back to the host, so that others get their turn at the slot
# Spares are replaced in a lull, where that slows no Event down.
_LULL_AFTER_START = 0.010
_LULL_AFTER_END = 0.002


def signal_group(pid: int, number: int) -> bool:
    """False if nothing in the group took it."""
    try:
        os.killpg(pid, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


class _Command:
    """The command of a batch that comes after those that have `endings`."""

    def __init__(self, slot: int, lane: Lane, batch: tuple[Any, ...], endings: tuple[Any, ...] = ()) -> None:
        self.slot, self.lane, self.batch, self.endings = slot, lane, batch, endings
        self.pid = 0
        self.started_at = 0.0
        self.timer = Timer()
        self.stdin: int | None = None
        self.unfed = memoryview(b"")
        self.output: int | None = None
        self.tail = b""
        self.stopped_for: str | None = None
        self.killed = False


class _Spawner:
    def __init__(self) -> None:
        self.loop = Loop(on_error=lambda _: os._exit(70))  # the host then kills our commands and fails them closed
        self._host = Channel(self.loop, socket.socket(fileno=os.dup(0)), self._receive, self._leave)
        self._table = os.dup(1)
        with open(os.devnull, "r+b") as null:  # for commands to inherit
            for standard in range(3):
                os.dup2(null.fileno(), standard)
        self._leaving = False
        self._shells: Shells | None = None
        self._waiting: FairQueue[_Command] = FairQueue()
        self._by_slot: dict[int, _Command] = {}
        self._by_pid: dict[int, _Command] = {}
        self._starter = Timer()
        self._restocker = Timer()
        self.loop.on_bell = self._reap
        signal.set_wakeup_fd(self.loop.bell.fileno(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def _receive(self, message: Any) -> None:
        match message:
            case ("run", slot, lane, batch):
                self._enqueue(_Command(slot, lane, batch))
            case ("feed", slot, chunk) if slot in self._by_slot:
                self._feed(self._by_slot[slot], chunk)
            case ("abort", slot) if slot in self._by_slot:
                self._stop(self._by_slot[slot], "aborted")
            case ("ambient", environment):
                self._shells = Shells(environment)
                self._host.send("ready")

    def _enqueue(self, command: _Command) -> None:
        self._by_slot[command.slot] = command
        if not self._waiting:
            self._starter.cancel()
            self._starter = self.loop.call_later(0, self._start_next)
        self._waiting.put(command.lane, command)

    def _start_next(self) -> None:
        """One at a time, so that exits and other groups' commands are seen in between."""
        if command := self._waiting.take():
            self._start(command)
        if self._waiting:
            self._starter = self.loop.call_later(0, self._start_next)
        elif command and command.pid:
            self._restock_after(_LULL_AFTER_START)

    def _start(self, command: _Command) -> None:
        assert self._shells
        cwd, shared, commands = command.batch
        text, own, timeout, fed, heard = commands[len(command.endings)]
        stdin = output = None
        self._record(command, 0)
        command.started_at = time.monotonic()
        try:
            if fed:
                stdin, command.stdin = os.pipe()
                os.set_blocking(command.stdin, False)
            if heard:
                command.output, output = os.pipe()
                os.set_blocking(command.output, False)
            command.pid = self._shells.start(text, cwd, shared | own, stdin, output)
        except (OSError, ValueError) as error:
            where = "its directory: " if getattr(error, "filename", None) == cwd else ""
            self._end(command, "not-started", where + (getattr(error, "strerror", None) or str(error)))
            return
        finally:
            for end in filter(None, (stdin, output)):
                os.close(end)
        self._record(command, command.pid)
        self._by_pid[command.pid] = command
        command.timer = self.loop.call_later(timeout, lambda: self._stop(command, "timeout"))
        if command.stdin:
            self._host.send(("hungry", command.slot))
        if command.output:
            self.loop.watch(command.output, read=lambda: self._listen(command))

    def _record(self, command: _Command, pid: int) -> None:
        os.pwrite(self._table, ROW.pack(pid, len(command.endings) + 1), command.slot * ROW.size)

    def _feed(self, command: _Command, chunk: bytes | memoryview) -> None:
        """Stdin comes a chunk at a time, so that a large Event neither fills our memory nor clogs the channel."""
        if command.stdin is None:
            return
        try:
            command.unfed = memoryview(chunk)[os.write(command.stdin, chunk) :]
        except BlockingIOError:
            command.unfed = memoryview(chunk)
        except BrokenPipeError:
            chunk = b""
        if not chunk:
            command.stdin = self._close(command.stdin)
        elif command.unfed:
            self.loop.watch(command.stdin, write=lambda: self._feed(command, command.unfed))
        else:
            self.loop.watch(command.stdin)
            self._host.send(("hungry", command.slot))

    def _listen(self, command: _Command) -> None:
        if command.output is not None:
            with contextlib.suppress(BlockingIOError):
                if data := os.read(command.output, 2**20):  # all that a pipe can hold
                    command.tail = (command.tail + data)[-_OUTPUT_BYTES:]
                else:
                    command.output = self._close(command.output)

    def _close(self, fd: int | None) -> Any:
        if fd is not None:
            self.loop.watch(fd)
            os.close(fd)

    def _stop(self, command: _Command, why: str) -> None:
        if not command.pid:
            self._waiting.remove(command.lane, command)
            self._end(command, "withdrawn")
        elif not command.stopped_for:
            command.stopped_for = why
            signal_group(command.pid, signal.SIGTERM)
            command.timer.cancel()
            command.timer = self.loop.call_later(_KILL_AFTER, lambda: self._kill(command, why))

    def _kill(self, command: _Command, why: str) -> None:
        signal_group(command.pid, signal.SIGKILL)
        command.killed = True
        unreaped = command.pid in self._by_pid  # one that even this does not end is given up on
        command.timer = self.loop.call_later(_KILL_AFTER * unreaped, lambda: self._end(command, why))

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while (reaped := os.waitpid(-1, os.WNOHANG))[0]:
                pid, code = reaped[0], os.waitstatus_to_exitcode(reaped[1])
                command = self._by_pid.pop(pid, None)
                if command is None:
                    assert self._shells
                    self._shells.forget(pid)
                elif not command.stopped_for:
                    self._end(command, "exit" if code >= 0 else "signal", abs(code))
                elif command.killed or not signal_group(pid, 0):  # else its children still have KILL coming
                    self._end(command, command.stopped_for)

    def _end(self, command: _Command, how: str, detail: int | str = 0) -> None:
        command.timer.cancel()
        self._listen(command)
        self._close(command.stdin)
        self._close(command.output)
        del self._by_slot[command.slot]
        self._by_pid.pop(command.pid, None)
        self._record(command, 0)
        output = command.tail.decode(errors="replace")[-OUTPUT_CHARACTERS:]
        endings = (*command.endings, (time.monotonic() - command.started_at if command.pid else 0, how, detail, output))
        if how == "exit" and len(endings) < len(command.batch[2]) and sum(e[0] for e in endings) < _BATCH_SECONDS:
            self._enqueue(_Command(command.slot, command.lane, command.batch, endings))
            return
        self._host.send(("ended", command.slot, endings))
        self._restock_after(_LULL_AFTER_END)
        self._exit_if_done()

    def _restock_after(self, delay: float) -> None:
        self._restocker.cancel()
        self._restocker = self.loop.call_later(delay, self._restock)

    def _restock(self) -> None:
        os.chdir("/")  # hold on to no session's directory
        if self._shells and not self._waiting and self._shells.add_spare():
            self._restock_after(0)

    def _leave(self) -> None:
        self._leaving = True
        for command in list(self._by_slot.values()):
            self._stop(command, "aborted")
        self._exit_if_done()

    def _exit_if_done(self) -> None:
        if self._leaving and not self._by_slot:
            if self._shells:
                self._shells.close()
            os._exit(0)


def main() -> None:
    _Spawner().loop.run()
