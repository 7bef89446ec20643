"""Each method of `hookit serve`, with what it takes and gives. Validation and the JSON Schema both come from here."""

from collections.abc import Mapping
from types import NoneType
from typing import Any, NamedTuple, NewType, TypeVar

import attrs

from hookit_actors import Limits, Outcome, Plan, Stats
from hookit_actors._model.codec import converter, expect, json_fields, kind_of, read_fields, unknown_fields
from hookit_actors.hosts._jsonrpc import InvalidParams

# JSON that is handed on as it came, to code that has its own checks and limits.
CatalogJson = NewType("CatalogJson", dict[str, Any])
EventJson = NewType("EventJson", dict[str, Any])
ContextJson = NewType("ContextJson", dict[str, Any])
Variables = NewType("Variables", dict[str, str])
IdOfRequest = NewType("IdOfRequest", object)
P = TypeVar("P")


@attrs.frozen(kw_only=True)
class LimitsParams:
    """What a tenant's Catalog may ask for."""

    shell: bool = True
    actors: tuple[str, ...] | None = None
    timeout: float | None = None

    def limits(self) -> Limits:
        return Limits(shell=self.shell, actors=self.actors, timeout=self.timeout)


@attrs.frozen(kw_only=True, slots=False)  # Python cannot combine two bases that have slots.
class PolicyParams:
    """The Hooks to judge by: `catalog` or the files of `config`, and `required` beside the managed files."""

    catalog: CatalogJson | None = None
    config: tuple[str, ...] | None = None
    required: CatalogJson | None = None

    @property
    def has_catalog(self) -> bool:
        return self.catalog is not None or self.config is not None


@attrs.frozen(kw_only=True)
class OpenParams(PolicyParams):
    """Open a session under one of `catalog`, `config` and `group`."""

    id: str
    group: str | None = None
    cwd: str = "."
    project: str | None = None
    env: Variables | None = None
    enabled: tuple[str, ...] | None = None
    limits: LimitsParams | None = None
    command_prefix: tuple[str, ...] = ()


@attrs.frozen(kw_only=True)
class SessionParams:
    """Close a session, which aborts what it has pending."""

    session: str


@attrs.frozen(kw_only=True)
class EvaluateParams(SessionParams):
    """Judge an Event. `canAsk` and `canRewrite` say whether the host can ask a person, and run a changed input."""

    event: EventJson
    context: ContextJson | None = None
    can_ask: bool = False
    can_rewrite: bool = False


@attrs.frozen(kw_only=True)
class AbortParams(SessionParams):
    """Abort the `session.evaluate` that has this `request` id. That request still gets its reply."""

    request: IdOfRequest


@attrs.frozen(kw_only=True)
class AnswerParams(SessionParams):
    """Report what a person said when asked about this tool call. With `remember`, a yes lasts for the session."""

    call: EventJson
    approved: bool
    by: str | None = None
    remember: bool = False


@attrs.frozen(kw_only=True)
class EnableParams(SessionParams):
    """Choose the enabled Hooks and Presets. Without `enabled`, go back to the defaults."""

    enabled: tuple[str, ...] | None = None


@attrs.frozen(kw_only=True)
class ReloadParams(PolicyParams, SessionParams):
    """Swap a session's Catalog. Without `required`, it keeps the one that it has."""


@attrs.frozen(kw_only=True)
class GroupParams:
    """Close a group, with all its sessions."""

    name: str


@attrs.frozen(kw_only=True)
class SetGroupParams(PolicyParams, GroupParams):
    """Give a group its policy, for its open sessions and its later ones. Without `required`, it keeps its own."""

    limits: LimitsParams | None = None


@attrs.frozen(kw_only=True)
class StatsParams:
    """Take a snapshot of the Engine's queues and counts."""


@attrs.frozen(kw_only=True)
class SessionResult:
    """The references of the Hooks that now judge, in order, and what the user should be told of the Catalog."""

    hooks: tuple[str, ...]
    notices: tuple[str, ...]


@attrs.frozen(kw_only=True)
class EvaluateResult:
    """Follow `plan`, and then deliver the Effects of `outcome`."""

    outcome: Outcome
    plan: Plan


@attrs.frozen(kw_only=True)
class GroupResult:
    """How many open sessions took the policy, and what the user should be told of the Catalog."""

    sessions: int
    notices: tuple[str, ...]


class Signature(NamedTuple):
    params: type
    result: type


SIGNATURES = {
    "session.open": Signature(OpenParams, SessionResult),
    "session.evaluate": Signature(EvaluateParams, EvaluateResult),
    "session.abort": Signature(AbortParams, NoneType),
    "session.answer": Signature(AnswerParams, NoneType),
    "session.enable": Signature(EnableParams, SessionResult),
    "session.reload": Signature(ReloadParams, SessionResult),
    "session.close": Signature(SessionParams, NoneType),
    "group.set": Signature(SetGroupParams, GroupResult),
    "group.close": Signature(GroupParams, NoneType),
    "stats": Signature(StatsParams, Stats),
}


def read_params(cls: type[P], params: Mapping[str, Any]) -> P:
    """Raises InvalidParams with every problem. A misspelt name is one, since it could be that of `required`."""
    try:
        return _read_object(params, cls)
    except ValueError as error:
        raise InvalidParams(str(error)) from error


def _read_object(data: Any, cls: type[P]) -> P:
    given = {key: value for key, value in expect(data, Mapping).items() if value is not None}
    values, problems = read_fields(cls, given)
    problems += unknown_fields(data, list(json_fields(cls)))
    if problems:
        raise ValueError("; ".join(problems))
    return cls(**values)


def _read_request_id(given: object, _kind: object) -> object:
    if type(given) not in (str, int, float):
        raise ValueError(f"must be a string or a number, not {kind_of(given)}")
    return given


for _kind in (CatalogJson, EventJson, ContextJson, Variables):
    converter.register_structure_hook(_kind, lambda given, _: expect(given, Mapping))
converter.register_structure_hook(IdOfRequest, _read_request_id)
converter.register_structure_hook(LimitsParams, _read_object)
