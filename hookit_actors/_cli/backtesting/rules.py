"""A Catalog's Hooks for tool calls, in a form that runs nothing."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, get_args

import attrs
from immutabledict import immutabledict

from hookit_actors import Catalog, Hook, HookResult, Outcome
from hookit_actors._catalog.catalog import written_entries
from hookit_actors._catalog.in_force import InForce
from hookit_actors._model.entries import runs_commands, with_placement

Verdict = Literal["block", "ask", "warn", "log", "consult", "pass"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
"""The strongest first."""

HookVerdict = Verdict | Literal["unfinished"]


class Judgement(NamedTuple):
    verdict: Verdict
    by_hook: Mapping[str, HookVerdict]
    """The Hooks that do not simply pass the call."""


PASSED = Judgement("pass", {})


class SessionCatalogs(NamedTuple):
    """What a session is opened with."""

    own: Catalog
    required: Catalog | None


class Rules:
    """What is enabled, and the Catalogs with which the Engine judges in its place."""

    def __init__(self, in_force: InForce, enabled: Sequence[str] | None = None) -> None:
        required = _judges(in_force.required.enabled_hooks() if in_force.required else ())
        own = _judges(in_force.catalog.enabled_hooks(enabled))
        self.hooks = {hook.ref: hook for hook in (*required, *own) if hook.event == "tool_call"}
        self.other_hooks = [hook for hook in (*required, *own) if hook.event != "tool_call"]
        required_catalog = in_force.required and _without_commands(in_force.required, required)
        self.here = SessionCatalogs(_without_commands(in_force.catalog, own), required_catalog)
        untied = [with_placement(hook, project=None) for hook in own]
        self.elsewhere = SessionCatalogs(_without_commands(in_force.catalog, untied), required_catalog)
        """For a session in another checkout, which then is the project for the Hooks of project files too."""

    def redact_patterns(self) -> list[str]:
        return [pattern for hook in self.other_hooks for pattern in hook.redact]

    def read(self, outcome: Outcome) -> Judgement:
        """What an Outcome under these Catalogs says of the real Hooks."""
        failures = [result for result in outcome.results if result.outcome != "pass"]
        if outcome.passed and not failures:
            return PASSED
        by_hook = {result.hook_ref: self._verdict_of(result) for result in failures}
        if not outcome.passed:
            return Judgement("ask" if outcome.native.ask else "block", by_hook)
        return Judgement(next((each for each in VERDICTS if each in by_hook.values()), "pass"), by_hook)

    def _verdict_of(self, failure: HookResult) -> HookVerdict:
        hook = self.hooks[failure.hook_ref]
        if failure.cause:
            return "unfinished"
        if _must_be_consulted(hook):
            return "consult"
        return "block" if hook.on_fail == "enforce" else hook.on_fail


def _judges(hooks: Iterable[Hook]) -> list[Hook]:
    """A checkpoint Hook applies to every call, and has nothing to say of one that is past."""
    return [hook for hook in hooks if hook.actor != "checkpoint"]


def _must_be_consulted(hook: Hook) -> bool:
    return hook.actor is not None or runs_commands(hook)


def _without_commands(catalog: Catalog, enabled: Iterable[Hook]) -> Catalog:
    """A Catalog of just the Hooks that may apply to a tool call, all on by default."""
    hooks = [hook for hook in enabled if hook.event == "tool_call" and hook.when != "false"]
    # Engines tell Catalogs apart by what was written, and must not take this one for the real one.
    written = {
        hook.ref: immutabledict(written_entries(catalog)[hook.ref], default=True, backtest=True) for hook in hooks
    }
    return Catalog(
        entries=immutabledict({hook.ref: _stand_in(hook) for hook in hooks}),
        origins=catalog.origins,
        notices=(),
        written=immutabledict(written),
    )


def _stand_in(hook: Hook) -> Hook:
    """One that must be consulted becomes one that logs a failure wherever its `filter` and `match` hold."""
    if _must_be_consulted(hook):
        hook = attrs.evolve(hook, when=None, shell="false", protocol=None, actor=None, output=None, on_fail="log")
    return attrs.evolve(hook, default=True, action=None, selector=None)
