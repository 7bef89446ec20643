"""Asking this user's servers about themselves, and stopping them. Neither starts one."""

import contextlib
import json
import os
import time
from collections.abc import Generator
from pathlib import Path

from hookit_actors import HookitError
from hookit_actors.hosts.agents._client import protocol, recovery
from hookit_actors.hosts.agents._client.link import ServerLink, connect
from hookit_actors.hosts.agents._common.answer import Json

_ANSWER_TIMEOUT_SECONDS = 5.0
_EXIT_TIMEOUT_SECONDS = 10.0


def status() -> list[Json]:
    """Return what each server says of itself."""
    answers = []
    with _links() as links:
        for link in links:
            try:
                answers.append(_ask(link, "status"))
            except protocol.NoAnswer:
                advice = "An agent's next call replaces it, or `hookit server stop` ends it."
                raise HookitError(f"A server does not answer. {advice}") from None
    return [answer for answer in answers if answer]


def stop() -> list[int | None]:
    """Return the pid of each server once it has gone. It is None for one in another PID namespace."""
    with _links() as links:
        return [_stop(link) for link in links]


def folders() -> list[Path]:
    """Return the folders that hold servers' sockets and logs."""
    usual, _ = _folder_paths()
    return [folder for folder in (usual, sandbox_folder()) if folder and folder.is_dir()]


def sandbox_folder() -> Path | None:
    """Return where servers that cannot write to the agent directory have kept their files, if any has."""
    _, temporary = _folder_paths()
    try:
        return temporary if temporary.lstat().st_uid == os.geteuid() else None  # Any user can make that name.
    except OSError:
        return None


def _folder_paths() -> tuple[Path, Path]:
    environment = dict(os.environb)
    usual, temporary = protocol.server_folders(protocol.agent_directory(environment), environment)
    return Path(os.fsdecode(usual)), Path(os.fsdecode(temporary))


def _ask(link: ServerLink, command: str) -> Json | None:
    link.timeout = min(link.timeout, _ANSWER_TIMEOUT_SECONDS)
    request = protocol.request(agent=protocol.CONTROL, event=command, cwd=b"/", environment={}, payload=b"{}")
    answer = link.exchange(request)
    return None if answer is None else dict(json.loads(answer))


def _stop(link: ServerLink) -> int | None:
    pid = recovery.lock_holder(link)
    try:
        _ask(link, "stop")
    except protocol.NoAnswer:
        if recovery.evict(link) is None:
            return None  # It cannot be killed from here. It has lost its socket, so it ends if it ever wakes.
    pid = pid or recovery.lock_holder(link)  # It may only just have started.
    _wait_for_exit(link)
    return pid if pid and pid > 0 else None


def _wait_for_exit(link: ServerLink) -> None:
    deadline = time.monotonic() + _EXIT_TIMEOUT_SECONDS
    while recovery.lock_holder(link) is not None and time.monotonic() < deadline:
        time.sleep(0.01)


def _links() -> contextlib.closing[Generator[ServerLink, None, None]]:
    """Closing them restores the working directory."""
    return contextlib.closing(_connect_to_each())


def _connect_to_each() -> Generator[ServerLink, None, None]:
    try:
        for folder in folders():
            with contextlib.chdir(folder):
                protocol.enter(os.fsencode(folder))
                for socket_file in sorted(folder.glob(f"*{protocol.SOCKET}")):
                    if link := connect(socket_file.stem):
                        with contextlib.closing(link):
                            yield link
    except protocol.NoAnswer as error:
        raise HookitError(str(error)) from None
