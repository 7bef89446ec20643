"""What the host knows about a session at the moment of an Event."""

from collections.abc import Mapping
from typing import Any

import attrs

from hookit_actors._model.codec import converter, json_fields, kind_of, read_fields
from hookit_actors._model.jsonvalue import JsonObject
from hookit_actors.errors import EventError


@attrs.frozen(kw_only=True)
class Context:
    """The fields down to `context_percent`, and `host`, reach commands as environment variables."""

    session_id: str | None = None
    session_file: str | None = None
    session_name: str | None = None
    leaf_id: str | None = None
    provider: str | None = None
    model: str | None = None
    reasoning_level: str | None = None
    mode: str | None = None
    project_trusted: bool | None = None
    context_tokens: float | None = None
    context_window: float | None = None
    context_percent: float | None = None
    aborted: bool = False
    host: str | None = None
    """Which agent or framework this is, such as `pi` or `claude`."""

    subagent: bool = False
    """Whether the host says that a subagent acts, and not the agent that the person talks to."""

    added_directories: tuple[str, ...] = ()
    """Folders that the person has given the agent beside its project. Starter Hooks count them as inside it."""

    allowed_hooks: tuple[str, ...] = ()
    """The references of Hooks that a person has allowed this call to pass. Their no is recorded, and stops nothing.

    A required Hook still counts, and so does one that could not answer.
    """

    original_project: str | None = None
    """The work tree in which the agent started, if it has since moved to another. Every Hook still covers it."""

    cwd: str | None = None
    """Where this call's relative paths start, if not in the session's directory."""

    extra: JsonObject | None = None
    """The host's own values, such as a user's id, for HookActors, Observers and the audit log."""

    def __attrs_post_init__(self) -> None:
        given = {key: getattr(self, field.name) for key, field in json_fields(Context).items()}
        checked, problems = read_fields(Context, {key: value for key, value in given.items() if value is not None})
        if problems:
            raise EventError("context: " + "; ".join(problems))
        for name in ("extra", "added_directories", "allowed_hooks"):
            object.__setattr__(self, name, checked.get(name, getattr(self, name)))  # a frozen copy

    @classmethod
    def from_dict(cls, data: JsonObject) -> "Context":
        """Takes the names of JSON (`sessionId`) or of Python (`session_id`), and drops all others."""
        if not isinstance(data, Mapping):
            raise EventError(f"context: must be an object, not {kind_of(data)}")
        return cls(**{_NAMES[key]: value for key, value in data.items() if key in _NAMES and value is not None})

    def to_dict(self) -> dict[str, Any]:
        return dict(converter.unstructure(self))


_NAMES = {name: field.name for key, field in json_fields(Context).items() for name in (key, field.name)}
