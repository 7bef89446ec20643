"""Starting `/bin/sh`, and keeping a few started ahead. Runs in the spawner.

Starting a shell takes most of a short command's time. A spare is a one-shot `sh -s` that waits for a script, so it has
its own pid, process group and exit status, just as `sh -c` would. Whatever could tell the two apart starts afresh.
"""

import functools
import os
import re
import signal
from collections.abc import Mapping

SHELL = b"/bin/sh"
_SPARES = 8
# Only SIGPIPE needs it, but libc makes a second system call for each signal that is not named.
_SIGNALS = tuple(map(int, signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}))
_MAX_SCRIPT = 32 * 1024  # fits a pipe, so handing it over never waits
# The shell or the loader reads these as it starts, so exporting them later is not the same.
_EXPORTABLE = re.compile(
    rb"(?!IFS$|OPTIND$|PPID$|PS\d$|LINENO$|OLDPWD$|_$|MAIL|LD_|LC_|LANG|GLIBC_|MALLOC_)[A-Za-z_]\w*"
)


@functools.lru_cache(256)
def _exportable(names: tuple[bytes, ...]) -> bool:
    return all(map(_EXPORTABLE.fullmatch, names))


def _quote(text: bytes) -> bytes:
    return b"'" + text.replace(b"'", b"'\\''") + b"'"


class Shells:
    def __init__(self, ambient: Mapping[bytes, bytes]) -> None:
        self._ambient = ambient
        self._spares: dict[int, int] = {}  # pid: the pipe to its stdin
        old = ambient.get(b"OLDPWD")
        self._undo_cd = b"unset OLDPWD" if old is None else b"OLDPWD=" + _quote(old)

    def start(
        self, command: bytes, cwd: bytes, env: Mapping[bytes, bytes], stdin: int | None, output: int | None
    ) -> int:
        """The pid of a shell that runs the command and leads a new process group."""
        os.chdir(cwd)
        pid = self._hand_over(command, cwd, env) if self._spares and stdin is None and output is None else None
        return pid or self._spawn([b"-c", command], {**self._ambient, **env, b"PWD": cwd}, stdin, output)

    def add_spare(self) -> bool:
        """False if no more are wanted, or none can be had."""
        try:
            if len(self._spares) >= _SPARES or not self._spares_are_faithful:
                return False
            read, write = os.pipe()
        except OSError:
            return False
        try:
            os.set_blocking(write, False)
            self._spares[self._spawn([b"-s"], self._ambient, read, None)] = write
        except OSError:
            os.close(write)
            return False
        finally:
            os.close(read)
        return True

    def forget(self, pid: int) -> None:
        if pid in self._spares:
            os.close(self._spares.pop(pid))

    def close(self) -> None:
        for pid in list(self._spares):
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            self.forget(pid)

    @functools.cached_property
    def _spares_are_faithful(self) -> bool:
        # Some shells replace themselves with the last program of `-c`, so that its death by signal is their own.
        # `eval` would make that exit code 137, and a killed `when` would read as "does not apply".
        if os.path.basename(os.path.realpath(SHELL)) != b"dash":
            return False
        probe = self._spawn([b"-c", SHELL + b" -c 'kill -9 $$'"], {}, None, None)
        return os.WIFEXITED(os.waitpid(probe, 0)[1])

    def _spawn(self, arguments: list[bytes], env: Mapping[bytes, bytes], stdin: int | None, output: int | None) -> int:
        pipes = enumerate((stdin, output, output)) if stdin or output else ()  # the rest is our own /dev/null
        return os.posix_spawn(
            SHELL,
            [SHELL, *arguments],
            env,
            file_actions=[(os.POSIX_SPAWN_DUP2, source, target) for target, source in pipes if source],
            setpgroup=0,
            setsigdef=_SIGNALS,
        )

    def _hand_over(self, command: bytes, cwd: bytes, env: Mapping[bytes, bytes]) -> int | None:
        if command.startswith((b"-", b"+")) or not _exportable(tuple(env)):
            return None
        exports = b" ".join([name + b"=" + _quote(value) for name, value in env.items()])
        # The braces make the shell read all of it before it runs any.
        script = b"{ exec </dev/null; cd %b || kill -9 $$; %b; export PWD %b; eval %b; exit; }\n"
        script %= (_quote(cwd), self._undo_cd, exports, _quote(command))
        if len(script) > _MAX_SCRIPT or b"\0" in script:
            return None
        pid = next(iter(self._spares))
        try:
            return pid if os.write(self._spares[pid], script) == len(script) else None
        except OSError:
            return None
        finally:
            self.forget(pid)
