"""Running the `git` program."""

import contextlib
import functools
import os
import selectors
import shutil
import subprocess
import tempfile
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence

from hookit_actors import HookitError
from hookit_actors.stock._deadline import Deadline

_POLL_SECONDS = 0.05
_READ_BYTES = 2**18


class GitError(HookitError):
    """Git is missing, or has failed. The text says why."""


def find_git(env: Mapping[str, str]) -> str | None:
    """The program's path. A relative entry of PATH does not count, since it could name a file of the project."""
    folders = [folder for folder in env.get("PATH", os.defpath).split(os.pathsep) if os.path.isabs(folder)]
    return shutil.which("git", path=os.pathsep.join(folders))


class Git:
    """The git of a user with this environment. A command is killed at the deadline, which raises OutOfTime."""

    def __init__(self, env: Mapping[str, str], deadline: Deadline) -> None:
        self.user_env = env
        self._deadline = deadline

    def run(
        self, arguments: Sequence[str], *, env: Mapping[str, str], cwd: str = "/", paths: Iterable[str] | None = None
    ) -> bytes:
        """Return the output. `paths` go to stdin, as `-z --stdin` reads them."""
        return b"".join(self.stream(arguments, env=env, cwd=cwd, paths=paths))

    def stream(
        self, arguments: Sequence[str], *, env: Mapping[str, str], cwd: str = "/", paths: Iterable[str] | None = None
    ) -> Generator[bytes, None, None]:
        """Yield the output piece by piece."""
        with contextlib.ExitStack() as stack:
            stdin = subprocess.DEVNULL
            if paths is not None:
                file = stack.enter_context(tempfile.TemporaryFile())
                file.writelines(os.fsencode(path) + b"\0" for path in paths)
                file.seek(0)
                stdin = file.fileno()
            command = [self._program, *arguments]
            pipe = subprocess.PIPE
            try:
                process = subprocess.Popen(
                    command, cwd=cwd, env=env, stdin=stdin, stdout=pipe, stderr=pipe, umask=0o077
                )
            except OSError as error:
                raise GitError(f"git cannot be started: {error.strerror}") from error
            stack.enter_context(process)
            stack.callback(process.kill)
            complaints = bytearray()
            yield from self._output(process, complaints)
            if process.wait():
                last_line = complaints.decode(errors="replace").strip().rpartition("\n")[2]
                raise GitError(f"git {arguments[0]} failed: {last_line or f'status {process.returncode}'}")

    @functools.cached_property
    def _program(self) -> str:
        program = find_git(self.user_env)
        if program is None:
            raise GitError("git is not installed")
        return program

    def _output(self, process: subprocess.Popen[bytes], complaints: bytearray) -> Iterator[bytes]:
        assert process.stdout
        assert process.stderr
        with selectors.PollSelector() as selector:
            selector.register(process.stdout, selectors.EVENT_READ)
            selector.register(process.stderr, selectors.EVENT_READ)
            while selector.get_map():
                self._deadline.check()
                for key, _ in selector.select(_POLL_SECONDS):
                    piece = os.read(key.fd, _READ_BYTES)
                    if not piece:
                        selector.unregister(key.fileobj)
                    elif key.fileobj is process.stdout:
                        yield piece
                    else:
                        complaints += piece
