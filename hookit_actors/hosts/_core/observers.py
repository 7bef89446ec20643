"""The Observers that the user has enabled for the agents' server and Pi.

They see every call and result unredacted, so only one file names them, in the agent directory. Installing a package
enables nothing, and no Catalog can.
"""

import functools
import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from hookit_actors import EngineError, HookitError, Observer, Record
from hookit_actors._catalog.files import agent_directory, is_missing, read_regular_file, write_text
from hookit_actors._catalog.parsing import parse
from hookit_actors._engine.plugins import PluginKind
from hookit_actors._model.faults import logger
from hookit_actors._model.text import printable, quoted
from hookit_actors.stock import AuditLog

OBSERVERS = PluginKind("Observer", "hookit_actors.observers", stock={"audit": f"{__name__}:audit_log"})
_FORMAT = 1

Enabled = Mapping[str, Mapping[str, Any]]
"""Each Observer's options, which are the keyword arguments of its factory."""


def audit_log(path: str, payloads: bool = False) -> AuditLog:
    """Appends one JSON line for each Evaluation to the file at `path`."""
    expanded = os.path.expanduser(path)
    if not os.path.isabs(expanded):
        raise ValueError("path must start with / or ~, since each agent runs in another folder")
    if not isinstance(payloads, bool):  # The text "false" would turn them on.
        raise ValueError("payloads must be true or false")
    return AuditLog(expanded, payloads=payloads)


def observers_file() -> Path:
    return agent_directory() / "hookit-observers.json"


def read_enabled() -> Enabled:
    """Raises HookitError if the file is broken."""
    path = observers_file()
    if is_missing(path):
        return {}
    data = parse(read_regular_file(path), printable(path))
    if not isinstance(data, dict) or data.get("version") != _FORMAT:
        raise HookitError(f'{printable(path)}: must be an object with "version": {_FORMAT}')
    enabled = data.get("observers")
    if not isinstance(enabled, dict) or not all(isinstance(options, dict) for options in enabled.values()):
        raise HookitError(f'{printable(path)}: "observers" must give an object of options for each name')
    return enabled


def write_enabled(enabled: Enabled) -> None:
    path = observers_file()
    path.parent.mkdir(parents=True, exist_ok=True)
    mask = os.umask(0o077)  # Options may hold a token.
    try:
        write_text(path, json.dumps({"version": _FORMAT, "observers": enabled}, indent=2) + "\n")
    finally:
        os.umask(mask)


def enabled_observers() -> list[Callable[[], Observer]]:
    """Their factories. One that cannot start is left out with a warning, since the Hooks can judge without it."""
    try:
        enabled = read_enabled()
    except HookitError as error:
        logger.warning("No Observer of yours runs: %s", error)
        return []
    factories: list[Callable[[], Observer]] = []
    for name, options in enabled.items():
        try:
            factory = _OptionalObserver(OBSERVERS.find(name).load(), **options)
        except EngineError as error:
            _warn_of(name, str(error))
        else:
            factory.name = name
            factories.append(factory)
    return factories


class _OptionalObserver(functools.partial[Observer]):
    """A `partial`, so that the Engine still sees whether the class is async and must be built on an event loop."""

    name: str

    def __call__(self, /, *_arguments: object, **_options: object) -> Observer:
        try:
            observer = super().__call__()
            if not isinstance(observer, Observer):
                raise TypeError(f"its factory made {type(observer).__name__}, which is no Observer")
            return observer
        except Exception as error:
            _warn_of(self.name, f"{type(error).__name__}: {printable(error)}")
            return _Absent()


class _Absent(Observer):
    def observe(self, record: Record) -> None:
        pass


def _warn_of(name: str, cause: str) -> None:
    logger.warning("The Observer %s does not run (%s). `hookit actors` can disable it.", quoted(name), cause)
