"""The helper process that runs Batches of commands.

Out here they are safe from the host's GIL, SIGCHLD handling and descriptors, and they end even if the host is killed.
Our stdin is the channel to the host, and our stdout is the table of slots that the host reads if we die.
"""

import contextlib
import os
import signal
import socket
import time
from collections.abc import Callable

from hookit_actors._process import messages, preconditions
from hookit_actors._process.channel import Channel
from hookit_actors._process.fairness import FairQueue
from hookit_actors._process.loop import Loop, Timer
from hookit_actors._process.messages import Command, Report, RunBatch
from hookit_actors._process.shells import INHERITED, Shells
from hookit_actors._process.streams import Streams
from hookit_actors._process.supervision import RunningShell

_BATCH_SECONDS = 0.02  # Past this the rest goes back to the host, so that others get their turn at the slot.
# Spares are replaced in a lull, where that slows no Event down.
_LULL_AFTER_START = 0.010
_LULL_AFTER_END = 0.002


class _Slot:
    """A Batch, and how far it has come."""

    def __init__(self, batch: RunBatch) -> None:
        self.batch = batch
        self.reports: list[Report] = []
        self.command = batch.commands[0]  # the current one
        self.seconds = 0.0  # of the commands that have ended
        self.shell: RunningShell | None = None  # None while the current command waits for its turn
        self.streams: Streams | None = None


_Continuation = Callable[[_Slot, Report], object]


class _Spawner:
    def __init__(self) -> None:
        self.loop = Loop(on_error=lambda _: os._exit(70))  # The host then kills our commands and fails them closed.
        self._host = Channel(self.loop, socket.socket(fileno=os.dup(0)), self._receive, self._leave)
        self._slot_table = os.dup(1)
        with open(os.devnull, "r+b") as null:  # for commands to inherit
            for standard in range(3):
                os.dup2(null.fileno(), standard)
        self._is_leaving = False
        self._shells = Shells({})
        self._syntax_checks = preconditions.SyntaxChecks()
        self._slots: dict[int, _Slot] = {}
        self._waiting: FairQueue[_Slot] = FairQueue()
        self._running: dict[int, RunningShell] = {}  # by pid
        self._start_timer = Timer()
        self._spare_timer = Timer()
        self.loop.on_wakeup = self._reap
        signal.set_wakeup_fd(self.loop.wakeup_writer.fileno(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    # The host.

    def _send(self, message: messages.Message) -> None:
        self._host.send(messages.encode(message))

    def _receive(self, data: bytearray) -> None:
        match messages.decode(data):
            case RunBatch() as batch:
                self._slots[batch.slot] = _Slot(batch)
                self._enqueue(self._slots[batch.slot])
            case messages.StdinChunk(number, chunk) if number in self._slots:
                streams = self._slots[number].streams
                if streams and streams.stdin:
                    streams.stdin.write(chunk)
            case messages.StdoutWanted(number) if number in self._slots:
                streams = self._slots[number].streams
                if streams and streams.stdout:
                    streams.stdout.resume()
            case messages.AbortBatch(number) if number in self._slots:
                self._abort(self._slots[number])
            case messages.Configure(ambient):
                self._shells = Shells(ambient)
                self._send(messages.Ready())

    def _abort(self, slot: _Slot) -> None:
        if slot.shell:
            slot.shell.stop("aborted")
        else:
            self._waiting.remove(slot.batch.lane, slot)
            self._end_command(slot, Report("withdrawn"))

    def _leave(self) -> None:
        self._is_leaving = True
        for slot in list(self._slots.values()):
            self._abort(slot)
        self._exit_if_done()

    def _exit_if_done(self) -> None:
        if self._is_leaving and not self._slots:
            self._shells.close()
            os._exit(0)

    # A command, from its turn to its Report.

    def _enqueue(self, slot: _Slot) -> None:
        if len(self._slots) == 1:  # There is nobody to take turns with.
            self._start_command(slot)
            return
        if not self._waiting:
            self._start_timer.cancel()
            self._start_timer = self.loop.call_later(0, self._start_next)
        self._waiting.put(slot.batch.lane, slot)

    def _start_next(self) -> None:
        """Start one command only, so that exits and other groups' commands are seen in between."""
        if slot := self._waiting.take():
            self._start_command(slot)
        if self._waiting:
            self._start_timer = self.loop.call_later(0, self._start_next)

    def _start_command(self, slot: _Slot) -> None:
        if not slot.command.is_precondition:
            self._run(slot, slot.command, then=self._end_command)
        elif check := self._syntax_checks.check_for(slot.command):
            self._run(slot, check, then=self._after_syntax_check)
        else:
            self._run(slot, slot.command, then=self._after_precondition)
        if slot.shell and not self._waiting:
            self._add_spares_after(_LULL_AFTER_START)

    def _after_syntax_check(self, slot: _Slot, check: Report) -> None:
        if failure := self._syntax_checks.failure(slot.command, check):
            self._end_command(slot, failure)
        else:
            self._enqueue(slot)

    def _after_precondition(self, slot: _Slot, report: Report) -> None:
        def after_fork_check(slot: _Slot, check: Report) -> None:
            self._end_command(slot, preconditions.after_fork_check(report, check))

        if preconditions.needs_fork_check(report):
            self._run(slot, preconditions.FORK_CHECK, then=after_fork_check)
        else:
            self._end_command(slot, preconditions.with_death_as_signal(report, has_prefix=bool(slot.batch.prefix)))

    def _end_command(self, slot: _Slot, report: Report) -> None:
        slot.reports.append(report)
        slot.seconds += report.seconds
        commands = slot.batch.commands
        if report.kind == "exit" and len(slot.reports) < len(commands) and slot.seconds < _BATCH_SECONDS:
            slot.command = commands[len(slot.reports)]
            self._enqueue(slot)
            return
        del self._slots[slot.batch.slot]
        self._send(messages.BatchEnded(slot.batch.slot, slot.reports))
        self._add_spares_after(_LULL_AFTER_END)
        self._exit_if_done()

    # One shell.

    def _run(self, slot: _Slot, command: Command, then: _Continuation) -> None:
        """Run the slot's command, or a check of it, and pass the Report to `then`."""

        def end(report: Report) -> None:
            if slot.shell:
                self._running.pop(slot.shell.pid, None)
            if slot.streams:
                report = slot.streams.finish(report)
            slot.shell = slot.streams = None
            self._record(slot, process_group=0)
            then(slot, report)

        started_at = time.monotonic()
        try:
            pid = self._start_shell(slot, command)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or str(error)
            if getattr(error, "filename", None) == slot.batch.cwd:
                reason = f"its directory: {reason}"
            end(Report("not-started", reason=reason))
            return
        slot.shell = self._running[pid] = RunningShell(self.loop, pid, started_at, command.timeout, end)
        if slot.streams and command.has_stdin:
            slot.streams.ask_for_stdin()

    def _start_shell(self, slot: _Slot, command: Command) -> int:
        batch = slot.batch
        is_check = command is not slot.command  # A check runs nothing of the user's, so it needs no sandbox.
        prefix = () if is_check else batch.prefix
        env = command.env if is_check else batch.env | command.env
        needs_own_pipes = prefix or command.has_stdin or command.output_limit or command.stdout_limit
        if needs_own_pipes or command.is_precondition:
            slot.streams = Streams(self.loop, self._send, batch.slot, len(slot.reports), command, bool(prefix))

        def record_pid(pid: int) -> None:
            self._record(slot, process_group=pid)

        os.chdir(batch.cwd)
        if not needs_own_pipes and (spare := self._shells.start_spare(command, batch.cwd, env, record_pid)):
            if slot.streams and spare.stderr_pipe:
                slot.streams.read_stderr_from(spare.stderr_pipe)
            return spare.pid
        try:
            descriptors = slot.streams.open() if slot.streams else INHERITED
            return self._shells.start_fresh(command, batch.cwd, env, prefix, descriptors, record_pid)
        finally:
            if slot.streams:
                slot.streams.close_shell_ends()

    def _record(self, slot: _Slot, process_group: int) -> None:
        row = messages.SLOT_ROW.pack(*messages.SlotRow(process_group, len(slot.reports) + 1, time.time()))
        os.pwrite(self._slot_table, row, slot.batch.slot * len(row))

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while True:
                pid, status = os.waitpid(-1, os.WNOHANG)
                if not pid:
                    return
                if shell := self._running.pop(pid, None):
                    shell.reaped(status)
                else:
                    self._shells.forget(pid)

    # Spares.

    def _add_spares_after(self, delay: float) -> None:
        self._spare_timer.cancel()
        self._spare_timer = self.loop.call_later(delay, self._add_spare)

    def _add_spare(self) -> None:
        os.chdir("/")  # Hold on to no session's directory.
        if not self._waiting and self._shells.add_spare():
            self._add_spares_after(0)


def main() -> None:
    _Spawner().loop.run()
