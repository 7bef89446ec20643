"""All the warnings about a Catalog's entries."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal

import attrs

from hookit_actors import Catalog, Engine, Hook, Preset
from hookit_actors._catalog.catalog import exclusions, written_entries
from hookit_actors._catalog.enabling import expand
from hookit_actors._catalog.entries import source_of
from hookit_actors._cli.checks import bashisms, clauses, filters, protocol, runaway
from hookit_actors._cli.checks.presets import PresetMembers
from hookit_actors._cli.checks.programs import Programs
from hookit_actors._model.entries import BUILT_IN, conditions, own_project, where_conditions
from hookit_actors._model.jsonvalue import JsonObject
from hookit_actors._model.text import quoted
from hookit_actors._operations.bash import tree
from hookit_actors._operations.clause import Syntax, members
from hookit_actors._pattern.pattern import Pattern, compile_pattern


@attrs.frozen
class CheckFinding:
    kind: str
    message: str
    level: Literal["error", "warning"] = "warning"


@attrs.frozen(kw_only=True)
class Inspector:
    """Looks for entries that load, but cannot work."""

    engine: Engine
    cwd: str

    other_tools: Sequence[str]
    """The user's own tools, which no agent has built in."""

    published: Collection[str]
    """The Sources that were given as Hook repositories. Their users enable them, and fetch what they name."""

    used: Collection[str]
    """The entries that come from the package, and so need no check."""

    def warnings(self, catalog: Catalog, beside: Catalog) -> Iterator[CheckFinding]:
        """`beside` is the other Catalog that is in force: the managed files beside the user's, or the reverse."""
        entries = {**beside.entries, **catalog.entries}
        native_refs = [ref for ref, each in entries.items() if isinstance(each, Hook) and each.event != "hook_result"]
        wanted = {hook.ref for hook in expand(catalog.entries, None, {})}  # an exclusion is no oversight
        preset_members = PresetMembers(catalog, self.published, [hook.ref for hook in beside.enabled_hooks()])
        for ref, entry in catalog.entries.items():
            if ref in exclusions(catalog) or ref in self.used:
                continue
            if isinstance(entry, Preset):
                found = [CheckFinding("dangling", problem) for problem in preset_members.problems(entry)]
            else:
                found = list(self._about_hook(entry, written_entries(catalog)[ref], native_refs, ref in wanted))
            yield from (CheckFinding(each.kind, f"{catalog.origins[ref]}: {ref}: {each.message}") for each in found)

    def _about_hook(
        self, hook: Hook, written: JsonObject, native_refs: Sequence[str], is_enabled: bool
    ) -> Iterator[CheckFinding]:
        if not is_enabled and source_of(hook.ref) not in self.published:
            yield CheckFinding("not-enabled", 'nothing enables it: give it, or a Preset that lists it, "default": true')
        for problem in filters.dead_filter(hook, native_refs, self.other_tools):
            yield CheckFinding("dead-filter", problem)
        for problem in filters.dead_where(hook):
            yield CheckFinding("dead-filter", problem)
        has_other_tools = filters.lets_other_tools_through(hook, self.other_tools)
        for problem in clauses.dead_match(hook, written, has_other_tools=has_other_tools):
            yield CheckFinding("dead-match", problem)
        for place, patterns in _patterns(hook, written).items():
            for pattern in patterns:
                yield from self._about_pattern(place, pattern)
        yield from self._about_commands(hook, written)

    def _about_pattern(self, place: str, pattern: Pattern) -> Iterator[CheckFinding]:
        if "\b" in pattern.source:
            kind = "dead-filter" if place.startswith(("filter", "where")) else "dead-match"
            yield CheckFinding(kind, f'{place}: holds a backspace; in JSON a word boundary is written "\\\\b"')
        if text := runaway.witness(self.engine, pattern):
            cost = f"takes over 1 s on {len(text):,} characters like {quoted(text, 20)}, and the Hook then fails"
            yield CheckFinding("runaway", f"{place}: {quoted(pattern.source)} can run away: it {cost}")

    def _about_commands(self, hook: Hook, written: JsonObject) -> Iterator[CheckFinding]:
        scripts: dict[str, tree.Script] = {}
        for field, command in {"when": hook.when, "shell": hook.shell}.items():
            if not command or command in BUILT_IN:
                continue
            script = bashisms.parsed(command)
            error = bashisms.syntax_error(command)
            problems = bashisms.bashisms(script) or filter(None, [error])  # the former say more of the cause
            yield from (CheckFinding("shell-syntax", f"{field}: {problem}") for problem in problems)
            if error is None:
                scripts[field] = script
        folder = own_project(hook) or self.cwd
        yield from (CheckFinding("protocol", problem) for problem in protocol.missing_protocol(hook, folder))
        is_published = source_of(hook.ref) in self.published
        programs = Programs(list(scripts.values()), written.get("scripts", {}), folder, published=is_published)
        for field, script in scripts.items():
            yield from (CheckFinding("cannot-run", f"{field}: {problem}") for problem in programs.problems(script))
            if clauses.lacks_arguments(script, written):
                problem = 'has no arguments: they are the paths that "reads", "writes" or "deletes" match'
                yield CheckFinding("dead-match", f"{field}: {problem}")


def _patterns(hook: Hook, written: JsonObject) -> dict[str, list[Pattern]]:
    """Every regular expression of the Hook, by where it stands."""
    by_place = {f"filter.{quoted(condition.key)}": list(condition.patterns) for condition in conditions(hook)}
    by_place |= {f"where.{quoted(condition.key)}": list(condition.patterns) for condition in where_conditions(hook)}
    for value in clauses.values(written.get("match", ())):
        if value.syntax is Syntax.PATTERNS:
            by_place.setdefault(value.place, []).append(compile_pattern(value.text))
    by_place["redact"] = [compile_pattern(source) for source in members(written.get("redact", ()))]
    return by_place
