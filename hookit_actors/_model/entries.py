"""The entries of a Catalog."""

from typing import TYPE_CHECKING, Any, Literal

import attrs

from hookit_actors._model.actions import Action
from hookit_actors._model.codec import rule
from hookit_actors._model.filters import Condition, compile_filter
from hookit_actors._model.jsonvalue import EMPTY, JsonObject
from hookit_actors._model.kinds import EventName, OnFail, OutcomeName, Output

if TYPE_CHECKING:
    from hookit_actors._operations.match import Match

STARTER = "hookit/starter"  # the one Source that comes with the package
Then = Literal["block", "ask", "warn", "log"]


@attrs.frozen
class Selector:
    """The results of its own Hook for which an Action is requested."""

    outcomes: tuple[OutcomeName, ...]
    codes: tuple[float | None, ...] | None  # None: any code

    def selects(self, outcome: OutcomeName, code: int | None) -> bool:
        return outcome in self.outcomes and (self.codes is None or code in self.codes)


@attrs.frozen(kw_only=True)
class Placement:
    """What a Hook gets from the files around it, and not from its own entry."""

    project: str | None = None
    """For a project file's Hook, the folder that holds its `.pi`. Other Hooks have the session's project."""

    excepted: tuple[str, ...] = ()
    """A path list, from `except` in `overrides`. The Hook's `match` does not see the paths that it selects."""

    roots: tuple[str, ...] = ()
    """More folders that count as inside the project. Each is absolute, or starts at `~` or at the Hook's project."""

    is_unapproved: bool = False
    """Whether its file awaits approval. It then has a data-only session's cost limits, and its roots widen only its
    own `match`."""


@attrs.frozen(kw_only=True)
class Hook:
    """A Hook as it is in force, with the defaults filled in and its named lists written out.

    `shell` is None if an actor or `redact` acts. A Hook with `then` has the shell `false` and the matching `on_fail`.
    """

    ref: str
    description: str
    event: EventName
    filter: JsonObject = EMPTY
    where: JsonObject = EMPTY  # a filter on the Context
    match: Any = None  # a clause or a tuple of clauses
    when: str | None = None
    shell: str | None = attrs.field(
        default=None, metadata=rule(str.strip, 'must not be empty; write "true" for a Hook that always passes')
    )
    protocol: Literal["claude"] | None = None  # how the shell is told of the Event, and how it answers
    then: Then | None = None
    action: Action | None = None
    default: bool = False
    timeout: float = attrs.field(
        default=5, metadata=rule(lambda seconds: 0 < seconds <= 3600, "must be above 0 and at most 3600 seconds")
    )
    show_output: bool = False
    stdin: bool = False
    retries: int | None = attrs.field(
        default=None, metadata=rule(lambda turns: 1 <= turns <= 20, "must be from 1 to 20")
    )
    actor: str | None = attrs.field(default=None, metadata=rule(str.strip, "must not be blank"))
    options: JsonObject = EMPTY  # `with` in the file
    on_fail: OnFail = "enforce"
    output: Output | None = None
    redact: tuple[str, ...] = attrs.field(default=(), metadata=rule(bool, "must list at least one pattern"))
    scripts: JsonObject = EMPTY
    _selector: Selector | None = attrs.field(default=None, repr=False)
    _placement: Placement = attrs.field(default=Placement(), repr=False)
    _conditions: tuple[Condition, ...] = attrs.field(init=False, repr=False, eq=False)
    _where_conditions: tuple[Condition, ...] = attrs.field(init=False, repr=False, eq=False)
    _match: "Match | None" = attrs.field(init=False, repr=False, eq=False)

    @_match.default
    def _compile_match(self) -> "Match | None":
        if self.match is None:
            return None
        from hookit_actors._operations.match import compile_match  # many Catalogs have none, and start sooner

        return compile_match(self.match, self._placement.excepted)

    @_conditions.default
    def _compile_filter(self) -> tuple[Condition, ...]:
        return compile_filter(self.filter, self.event)

    @_where_conditions.default
    def _compile_where(self) -> tuple[Condition, ...]:
        return compile_filter(self.where, "")

    @property
    def may_ask(self) -> bool:
        """Whether its failure can be a question for a person."""
        shell_may_ask = self.protocol is not None and self.event == "tool_call"
        return self.on_fail == "ask" or (shell_may_ask and self.on_fail == "enforce")

    def may_match_tool(self, name: str) -> bool:
        """False only if the filter's `toolName` is sure to miss this name. Never slow."""
        return all(condition.holds(name) for condition in self._conditions if condition.key == "toolName")


@attrs.frozen(kw_only=True)
class Preset:
    """A named list of Hook References."""

    ref: str
    description: str
    preset: tuple[str, ...]
    default: bool = False


Entry = Hook | Preset
BUILT_IN = {"true": 0, "false": 1}  # these need no process


def conditions(hook: Hook) -> tuple[Condition, ...]:
    return hook._conditions


def where_conditions(hook: Hook) -> tuple[Condition, ...]:
    """The compiled `where`. Its keys are the Context's fields by their names in JSON."""
    return hook._where_conditions


def compiled_match(hook: Hook) -> "Match | None":
    return hook._match


def selector(hook: Hook) -> Selector | None:
    return hook._selector


def placement(hook: Hook) -> Placement:
    return hook._placement


def with_placement(hook: Hook, **changes: Any) -> Hook:
    """A copy of the Hook with these fields of its Placement changed."""
    return attrs.evolve(hook, placement=attrs.evolve(hook._placement, **changes))


def own_project(hook: Hook) -> str | None:
    return hook._placement.project


def is_starter(hook: Hook) -> bool:
    """Whether it is a starter Hook, or a file's own version of one."""
    return hook.ref.startswith(f"{STARTER}/")


def looks_at_paths(hook: Hook) -> bool:
    """Whether its `match` has a path list, which is all that `except` and `roots` act on."""
    return hook._match is not None and hook._match.has_paths


def runs_commands(hook: Hook) -> bool:
    return (hook.when or "true") not in BUILT_IN or (hook.shell or "true") not in BUILT_IN


def changes_event(hook: Hook) -> bool:
    """Whether it may change the Event, where other Hooks judge it."""
    return bool(hook.redact) or hook.output in ("input", "result")
