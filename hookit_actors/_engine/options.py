"""Checking the arguments of an Engine and of its sessions, whatever its Transport."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence

from hookit_actors._catalog.catalog import Catalog, choose
from hookit_actors._catalog.files import StrPath
from hookit_actors._engine.admission import NO_LIMITS, Limits
from hookit_actors._engine.policy import Policy, make_policy
from hookit_actors._engine.session import check_catalog
from hookit_actors._engine.transport import EngineOptions, SessionOptions
from hookit_actors._evaluation.command_input import inherited
from hookit_actors.errors import EngineError


def expect(option: str, value: object, kind: type) -> None:
    """Raises EngineError unless the value is of this kind, or None."""
    if value is not None and not isinstance(value, kind):
        raise EngineError(f"{option} must be a {kind.__name__}, not {type(value).__name__}")


def check_engine_options(options: EngineOptions) -> None:
    if sys.platform not in ("linux", "darwin"):
        raise EngineError(f"hookit-actors runs on Linux and macOS, not on {sys.platform}")
    if options.max_commands is not None:
        _check_cap("max_commands", options.max_commands)
    _check_cap("max_pending", options.max_pending)
    if not (isinstance(options.max_queue_time, int | float) and options.max_queue_time >= 0):
        raise EngineError("max_queue_time must be a number of seconds, 0 or more")
    expect("actors", options.actors, Mapping)
    expect("base_env", options.base_env, Mapping)
    inherited(options.base_env or {}, "the ambient environment (base_env)")


def session_options(
    *,
    cwd: StrPath,
    project: StrPath | None,
    id: str | None,
    env: Mapping[str, str] | None,
    group: str | None,
    limits: Limits | None,
    command_prefix: Sequence[StrPath] = (),
) -> SessionOptions:
    expect("id", id, str)
    expect("group", group, str)
    expect("env", env, Mapping)
    expect("limits", limits, Limits)
    directory = sys.intern(os.path.abspath(cwd))  # thousands of sessions may share it
    return SessionOptions(
        id=id,
        group=group,
        cwd=directory,
        project=directory if project is None else os.path.abspath(project),
        env=dict(env or {}),
        limits=limits or NO_LIMITS,
        command_prefix=_checked_prefix(command_prefix),
    )


def session_policy(catalog: Catalog, enabled: Iterable[str] | None, required: Catalog | None) -> Policy:
    check_catalog(catalog)
    expect("required", required, Catalog)
    return make_policy(catalog, choose(catalog, enabled), required)


def _check_cap(option: str, cap: object) -> None:
    if type(cap) is not int or cap < 1:
        raise EngineError(f"{option} must be a whole number, 1 or more")


def _checked_prefix(prefix: Sequence[StrPath]) -> tuple[str, ...]:
    is_list = isinstance(prefix, list | tuple)
    if not is_list or not all(isinstance(word, str | os.PathLike) for word in prefix):
        raise EngineError('command_prefix must be a list of a program and its arguments, such as ["/usr/bin/nice"]')
    words = tuple(os.fspath(word) for word in prefix)
    if any("\0" in word for word in words):
        raise EngineError("command_prefix holds a NUL character")
    if words and not os.path.isabs(words[0]):  # a tenant's PATH or folder must not choose the sandbox
        raise EngineError(f"command_prefix must start with a program's absolute path, not {words[0]!r}")
    return words
