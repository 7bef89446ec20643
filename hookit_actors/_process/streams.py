"""A command's stdin, stdout and stderr: which pipes it needs, and what is kept of them. Runs in the spawner."""

import os
from collections import deque
from collections.abc import Callable

from hookit_actors._process import messages
from hookit_actors._process.loop import Loop
from hookit_actors._process.messages import Command, Report
from hookit_actors._process.pipes import InputPipe, OutputPipe
from hookit_actors._process.preconditions import Complaints
from hookit_actors._process.shells import STARTED_MARK, Descriptors

_RECENT_BYTES = 300
_WATCH_STDERR_AFTER_SECONDS = 0.01

# A background child would die of SIGPIPE if we closed a stderr that its Hook never asked us to read.
_MAX_LINGERING_PIPES = 8
_lingering_pipes: deque[OutputPipe] = deque()


class Streams:
    """The pipes of the command at one position of the Batch in a slot."""

    def __init__(
        self,
        loop: Loop,
        send: Callable[[messages.Message], object],
        slot: int,
        position: int,
        command: Command,
        has_prefix: bool,
    ) -> None:
        self._loop = loop
        self._send = send
        self._slot = slot
        self._position = position
        self._command = command
        self.stdin: InputPipe | None = None
        self.stdout: OutputPipe | None = None
        self._stderr: OutputPipe | None = None
        self._shell_ends: list[int] = []
        self._output = bytearray()
        self._output_size = 0
        self._stdout_size = 0
        self._recent_stderr = b""
        self._awaits_shell = has_prefix
        self._complaints = Complaints()

    def open(self) -> Descriptors:
        """Make the pipes, and return the shell's ends of them. Raises OSError."""
        command = self._command
        stdin = stdout = stderr = None
        if command.has_stdin:
            stdin, our_end = os.pipe()
            self._shell_ends.append(stdin)
            self.stdin = InputPipe(self._loop, our_end, self.ask_for_stdin)
        if command.output_limit or command.is_precondition or self._awaits_shell:
            our_end, stderr = os.pipe()
            self._shell_ends.append(stderr)
            self.read_stderr_from(our_end)
        if command.stdout_limit or (command.output_limit and command.is_precondition):
            our_end, stdout = os.pipe()
            self._shell_ends.append(stdout)
            self.stdout = OutputPipe(self._loop, our_end, self._take_stdout)
            self.stdout.resume()
        elif command.output_limit:
            stdout = stderr  # One pipe keeps the two in order.
        return Descriptors(stdin, stdout, stderr)

    def close_shell_ends(self) -> None:
        while self._shell_ends:
            os.close(self._shell_ends.pop())

    def read_stderr_from(self, fd: int) -> None:
        self._stderr = OutputPipe(self._loop, fd, self._take_stderr)
        if self._command.output_limit:
            self._stderr.resume()
        else:  # Most commands have ended by then, and watching their pipe would only slow them down.
            self._loop.call_later(_WATCH_STDERR_AFTER_SECONDS, self._stderr.resume)

    def ask_for_stdin(self) -> None:
        self._send(messages.StdinWanted(self._slot))

    def finish(self, report: Report) -> Report:
        """Close the pipes, and return the Report with what they showed."""
        if self.stdin:
            self.stdin.close()
        if self._stderr:
            self._stderr.finish()
            self._release(self._stderr)
        if self.stdout:
            self.stdout.finish()
            self.stdout.close()
        if self._awaits_shell and report.kind in ("exit", "signal"):
            said = self._recent_stderr.decode(errors="replace").strip()
            reason = f"the command prefix ended before the shell began ({said or f'{report.kind} {report.number}'})"
            return Report("not-started", reason=reason)
        if self._command.is_precondition:
            report = self._complaints.applied_to(report)
        if not self._output_size and not self._stdout_size:
            return report
        return report._replace(
            output=bytes(self._output),
            output_is_cut=self._output_size > len(self._output),
            stdout_is_cut=self._stdout_size > self._command.stdout_limit,
        )

    def _release(self, stderr: OutputPipe) -> None:
        only_we_wanted_it = self._command.is_precondition or not self._command.output_limit
        if not (only_we_wanted_it and stderr.is_open):
            stderr.close()
            return
        for pipe in [each for each in _lingering_pipes if not each.is_open]:
            _lingering_pipes.remove(pipe)
        _lingering_pipes.append(stderr)
        if len(_lingering_pipes) > _MAX_LINGERING_PIPES:
            _lingering_pipes.popleft().close()

    def _take_stdout(self, data: bytes) -> None:
        room = self._command.stdout_limit - self._stdout_size
        self._stdout_size += len(data)
        if not self._command.output_is_stderr:
            self._keep_output(data)
        if room > 0 and self.stdout:
            self.stdout.pause()  # until the host wants more
            self._send(messages.StdoutChunk(self._slot, self._position, data[:room]))

    def _take_stderr(self, data: bytes) -> None:
        recent = self._recent_stderr + data  # The mark may be split between reads.
        if self._awaits_shell:
            _, mark, data = recent.partition(STARTED_MARK)
            self._awaits_shell = not mark
        if self._command.is_precondition and data and not self._awaits_shell:
            self._complaints.hear(data)
        self._recent_stderr = recent[-_RECENT_BYTES:]
        self._keep_output(data)

    def _keep_output(self, data: bytes) -> None:
        if self._command.output_limit:
            self._output_size += len(data)
            self._output += data
            del self._output[: -self._command.output_limit]
