"""Grok CLI's folders of sessions: `sessions/DIRECTORY/ID`, with the directory's name percent-encoded."""

import functools
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from hookit_actors import EventError
from hookit_actors._catalog.files import expand_home
from hookit_actors.hosts.agents._common.settings_files import setting


def sessions_folder(environment: Mapping[str, str]) -> Path:
    return expand_home(environment.get("GROK_HOME") or "~/.grok", environment) / "sessions"


def directory_of(session: Path) -> str:
    """A long name is shortened, so the session's summary counts first."""
    return str(setting(session / "summary.json", "info", "cwd") or unquote(session.parent.name))


@functools.lru_cache(maxsize=256)
def first_ancestor(sessions: Path, subagent_id: str) -> Path:
    """Return the folder of the session that a subagent works for, through any others between them."""
    session = _parent(sessions, subagent_id)
    if session is None:
        raise EventError("there is no telling which session this subagent works for")
    while parent := _parent(sessions, session.name):
        session = parent
    return session


def _parent(sessions: Path, session_id: str) -> Path | None:
    return next((each for each in sessions.glob("*/*") if (each / "subagents" / session_id).is_dir()), None)
