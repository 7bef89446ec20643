"""Starting `/bin/sh`, and keeping a few started ahead. Runs in the spawner.

Starting a shell takes most of a short command's time. A spare is a one-shot `sh -s` that waits for a script, so it has
its own pid, process group and exit status, just as `sh -c` would. Whatever could tell the two apart starts afresh.

No shell runs its command before its pid is recorded, so the host can kill it at whatever moment the spawner dies.
"""

import functools
import os
import re
import signal
from collections.abc import Callable, Mapping
from typing import NamedTuple

from hookit_actors._process.messages import Command, Environment

SHELL = b"/bin/sh"
STARTED_MARK = b"hookit: the shell has started\n"  # on stderr, from a shell behind a prefix

_MAX_SPARES = 8
_MAX_SCRIPT_BYTES = 32 * 1024  # This fits a pipe, so handing it over never waits.
_MAX_SCRIPT_ARGUMENTS = 256
# Only SIGPIPE needs resetting, but libc makes a second system call for each signal that is not named.
_SIGNALS = tuple(map(int, signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}))
# The shell or the loader reads these as it starts, so exporting them later is not the same.
_EXPORTABLE = re.compile(
    rb"(?!IFS$|OPTIND$|PPID$|PS\d$|LINENO$|OLDPWD$|_$|MAIL|LD_|LC_|LANG|GLIBC_|MALLOC_)[A-Za-z_]\w*"
)
_QUOTED_QUOTE = b"'\\''"
_OPTION_SIGNS = (b"-", b"+")  # `sh -c` takes a command that starts with one for an option.

# A fresh shell waits for a line on descriptor 3. This has no newline, so the command's line numbers stay right.
_WAIT_FOR_SPAWNER = b"read HOOKIT_GO <&3 || exit; unset HOOKIT_GO; exec 3<&-; "
_RUN_ARGUMENTS = b'exec "$@"'
_MARK_AND_RUN_ARGUMENTS = b"echo '%b' >&2; %b" % (STARTED_MARK.rstrip(), _RUN_ARGUMENTS)
# The braces make a spare read all of its script before it runs any.
_SPARE_SCRIPT = b"{ exec </dev/null%b; cd %b || kill -9 $$; %b; export PWD %b; %beval %b; exit; }\n"


class Descriptors(NamedTuple):
    """What a shell gets as its standard streams. With None it inherits our /dev/null."""

    stdin: int | None = None
    stdout: int | None = None
    stderr: int | None = None


INHERITED = Descriptors()


class Spare(NamedTuple):
    """A shell that was started ahead, and our ends of its pipes."""

    pid: int
    script_pipe: int
    stderr_pipe: int | None


@functools.lru_cache(256)
def _are_exportable(names: tuple[bytes, ...]) -> bool:
    return all(map(_EXPORTABLE.fullmatch, names))


def _quote(text: bytes) -> bytes:
    return b"'%b'" % text.replace(b"'", _QUOTED_QUOTE)


def _close(*descriptors: int | None) -> None:
    for fd in descriptors:
        if fd is not None:
            os.close(fd)


def _spawn(arguments: list[bytes], env: Mapping[bytes, bytes], descriptors: tuple[int | None, ...]) -> int:
    """Start a shell that leads a new process group, with these as its descriptors from 0 on."""
    actions = [(os.POSIX_SPAWN_DUP2, source, target) for target, source in enumerate(descriptors) if source]
    return os.posix_spawn(SHELL, [SHELL, *arguments], env, file_actions=actions, setpgroup=0, setsigdef=_SIGNALS)


@functools.cache
def _is_plain_dash() -> bool:
    """Whether a command means the same to this shell when other commands are put around it.

    Other shells replace themselves with a lone program of `-c`, so that its death by signal is their own.
    Among other commands that would be an exit code, and a crashed `when` would read as "does not apply".
    """
    if os.path.basename(os.path.realpath(SHELL)) != b"dash":
        return False
    probe = _spawn([b"-c", SHELL + b" -c 'kill -9 $$'"], {}, INHERITED)
    _, status = os.waitpid(probe, 0)
    return os.WIFEXITED(status)


def _fresh_arguments(command: Command, prefix: tuple[bytes, ...]) -> list[bytes]:
    """The arguments of a shell that waits for the spawner and then acts as `PREFIX /bin/sh -c COMMAND`."""
    if not prefix and not command.text.startswith(_OPTION_SIGNS) and _is_plain_dash():
        return [b"-c", _WAIT_FOR_SPAWNER + command.text, SHELL, *command.arguments]
    program = [SHELL, b"-c", command.text]
    if command.arguments:
        program = [SHELL, b"-c", b"--", command.text, SHELL, *command.arguments]
    if prefix:
        program = [*prefix, SHELL, b"-c", _MARK_AND_RUN_ARGUMENTS, SHELL, *program]
    return [b"-c", _WAIT_FOR_SPAWNER + _RUN_ARGUMENTS, SHELL, *program]


class Shells:
    """Starts the shells of commands. The caller has changed to the command's directory."""

    def __init__(self, ambient: Environment) -> None:
        self._ambient = ambient
        self._spares: dict[int, Spare] = {}  # by pid
        self._spares_have_stderr = False  # It costs a pipe each, so it waits for the first precondition.
        old_directory = ambient.get(b"OLDPWD")
        self._undo_cd = b"unset OLDPWD" if old_directory is None else b"OLDPWD=" + _quote(old_directory)

    def start_fresh(
        self,
        command: Command,
        cwd: bytes,
        env: Environment,
        prefix: tuple[bytes, ...],
        descriptors: Descriptors,
        record_pid: Callable[[int], object],
    ) -> int:
        """Start a new shell for the command, and return its pid. Raises OSError or ValueError."""
        arguments = _fresh_arguments(command, prefix)
        read_end, write_end = os.pipe()
        try:
            pid = _spawn(arguments, {**self._ambient, **env, b"PWD": cwd}, (*descriptors, read_end))
            record_pid(pid)
            os.write(write_end, b"\n")
        finally:
            os.close(read_end)
            os.close(write_end)
        return pid

    def start_spare(
        self, command: Command, cwd: bytes, env: Environment, record_pid: Callable[[int], object]
    ) -> Spare | None:
        """Give the command to a spare, if one will do. For a precondition, the caller now owns its `stderr_pipe`."""
        if command.is_precondition and not self._spares_have_stderr:
            self._spares_have_stderr = True
            self.close()
        script = self._script(command, cwd, env) if self._spares else None
        if script is None:
            return None
        spare = self._spares.pop(next(iter(self._spares)))
        record_pid(spare.pid)
        try:
            is_taken = os.write(spare.script_pipe, script) == len(script)
        except OSError:
            is_taken = False
        if not is_taken:  # It would run a script that lacks only its newline, and so would the shell in its place.
            os.kill(spare.pid, signal.SIGKILL)
        os.close(spare.script_pipe)
        if spare.stderr_pipe and not (is_taken and command.is_precondition):
            os.close(spare.stderr_pipe)
        return spare if is_taken else None

    def add_spare(self) -> bool:
        """False if no more are wanted, or none can be had."""
        try:
            if len(self._spares) >= _MAX_SPARES or not _is_plain_dash():
                return False
            spare = self._spawn_spare()
        except OSError:
            return False
        self._spares[spare.pid] = spare
        return True

    def forget(self, pid: int) -> None:
        """A process has ended, which may have been a spare."""
        if spare := self._spares.pop(pid, None):
            _close(spare.script_pipe, spare.stderr_pipe)

    def close(self) -> None:
        """End the spares."""
        for pid in list(self._spares):
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            self.forget(pid)

    def _spawn_spare(self) -> Spare:
        stdin, script_pipe = os.pipe()
        stderr_pipe = stderr = None
        try:
            os.set_blocking(script_pipe, False)
            if self._spares_have_stderr:
                stderr_pipe, stderr = os.pipe()
            pid = _spawn([b"-s"], self._ambient, (stdin, None, stderr))
        except OSError:
            _close(script_pipe, stderr_pipe)
            raise
        finally:
            _close(stdin, stderr)
        return Spare(pid, script_pipe, stderr_pipe)

    def _script(self, command: Command, cwd: bytes, env: Environment) -> bytes | None:
        """What makes a spare act as a fresh shell would, or None if nothing does."""
        if command.text.startswith(_OPTION_SIGNS) or len(command.arguments) > _MAX_SCRIPT_ARGUMENTS:
            return None
        if not _are_exportable(tuple(env)):
            return None
        drop_stderr = b" 2>/dev/null" if self._spares_have_stderr and not command.is_precondition else b""
        exports = b" ".join([b"%b='%b'" % (name, value.replace(b"'", _QUOTED_QUOTE)) for name, value in env.items()])
        set_arguments = b"set -- %b; " % b" ".join(map(_quote, command.arguments)) if command.arguments else b""
        script = _SPARE_SCRIPT % (drop_stderr, _quote(cwd), self._undo_cd, exports, set_arguments, _quote(command.text))
        return script if len(script) <= _MAX_SCRIPT_BYTES and b"\0" not in script else None
