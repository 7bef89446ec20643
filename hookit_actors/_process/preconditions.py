"""Telling a `when` that said no from one that gave no answer. Runs in the spawner.

A shell exits non-zero in both cases, and taking the second for the first would switch a guard off.
So we listen to what it says on stderr, and run small commands of our own before and after it.

A `when` that redirects its stderr hides the shell's complaint. A shortage of processes then goes unseen if it has
passed before the fork check runs, or if it struck inside a pipeline or a subshell.
"""

import re
import signal

from hookit_actors._process.messages import Command, Report
from hookit_actors._process.shells import SHELL

_SIGNAL_CODES_START = 128
_SHELL_ERROR_CODE = 2
_MAX_REMEMBERED = 10_000
_CHECK_SECONDS = 4.0  # Both checks together stay within the time that the host gives a spawner.

# The words of dash, BusyBox and bash. Bash also says "fork: retry", and may then succeed.
_CANNOT_FORK = re.compile(rb"Cannot fork|can't fork|fork: [A-Z]")
_CANNOT_RUN = re.compile(
    rb"^(?:\S*sh: |\S+: (?=line |\d))(?:(?:line )?\d+: )?(?:eval: |exec: )?"
    rb"(?P<what>[^\s:]+: (?:not found|command not found|Permission denied))$",
    re.MULTILINE,
)
CANNOT_RUN_CODES = (126, 127)
_KEPT_BYTES = 300


class Complaints:
    """What a `when` has said on stderr, as far as it shows that its exit code is no answer."""

    def __init__(self) -> None:
        self._recent = b""
        self._could_not_fork = False
        self._could_not_run = b""

    def hear(self, data: bytes) -> None:
        text = self._recent + data  # A line may be split between reads.
        self._recent = text[-_KEPT_BYTES:]
        self._could_not_fork |= bool(_CANNOT_FORK.search(text))
        if found := _CANNOT_RUN.search(text):
            self._could_not_run = found["what"][-_KEPT_BYTES:]

    def applied_to(self, report: Report) -> Report:
        if report.kind != "exit":
            return report
        if self._could_not_fork:
            return Report("not-started", reason="its shell could not fork")
        if self._could_not_run and report.number != 0:  # in a pipeline, the code may be any
            return Report("not-started", reason=self._could_not_run.decode(errors="replace"))
        # A script, `env` or a shell in another language has its own words. A quiet `command -v tool` has none.
        if self._recent and report.number in CANNOT_RUN_CODES:
            return Report("not-started", reason="a program could not be found or executed")
        return report


class SyntaxChecks:
    """Has `sh -n` read each text once."""

    def __init__(self) -> None:
        self._accepted: set[int] = set()  # hashes, since a text may be large

    def check_for(self, command: Command) -> Command | None:
        """The check that must pass before this command runs, if any."""
        if hash(command.text) in self._accepted:
            return None
        text = b'exec %b -n -c "$1"' % SHELL
        return Command(text, env={}, timeout=_CHECK_SECONDS, output_limit=300, arguments=(command.text,))

    def failure(self, command: Command, check: Report) -> Report | None:
        """How the command ends, unless its check passed."""
        if check.kind == "aborted":
            return Report("withdrawn")
        if check.kind != "exit":
            return Report("not-started", reason=check.reason or "its syntax could not be checked")
        if check.number:
            return Report("not-started", reason=check.output.decode(errors="replace").strip())
        if len(self._accepted) >= _MAX_REMEMBERED:
            self._accepted.clear()
        self._accepted.add(hash(command.text))
        return None


# After `program 2>/dev/null`, dash's complaint goes there too, and all that we see is its exit code.
FORK_CHECK = Command(b": | : | : | :", env={}, timeout=_CHECK_SECONDS)


def needs_fork_check(report: Report) -> bool:
    return report.kind == "exit" and report.number == _SHELL_ERROR_CODE


def after_fork_check(report: Report, check: Report) -> Report:
    if check.kind == "exit" and check.number == 0:
        return report
    if check.kind == "aborted":
        return report._replace(kind="aborted")
    return report._replace(kind="not-started", reason="its shell could not fork")


def with_death_as_signal(report: Report, *, has_prefix: bool) -> Report:
    """A shell exits with 137 when the program that it waited for was killed, as for lack of memory.

    A prefix, such as a sandbox, tells in the same way of any signal that ended the shell itself.
    """
    number = report.number - _SIGNAL_CODES_START
    is_signal = 0 < number < signal.NSIG if has_prefix else number == signal.SIGKILL
    if report.kind == "exit" and is_signal:
        return report._replace(kind="signal", number=number)
    return report
