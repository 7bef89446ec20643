"""`hookit check`. It runs none of the Hooks' commands."""

import json
import re
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import click
from immutabledict import immutabledict

from hookit_actors import Catalog, CatalogError, Engine, Hook, Preset
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.files import is_missing
from hookit_actors._catalog.merging import Merger
from hookit_actors._cli import options, runaway
from hookit_actors._cli.reach import dead_filter
from hookit_actors._cli.terminal import complain, counted, say, say_json
from hookit_actors._model.entries import BUILT_IN, conditions
from hookit_actors._model.text import quoted, suggestion
from hookit_actors._rules.environment import encode

_OUR_FIELDS = ("timeout", "showOutput", "stdin", "retries", "actor", "with")
_BASH_TEST = re.compile(r"(?:^|[;&|!(]|\bif|\bthen)\s*\[\[\s")


class _Finding(NamedTuple):
    level: Literal["error", "warning"]
    kind: str
    message: str


def _on_disk(approval: Approval, findings: list[_Finding]) -> Merger:
    """The files as they are now, since an author checks before approving."""
    merger = Merger()
    if not is_missing(approval.global_file):
        merger.add_file(approval.global_file)
    try:
        if (text := approval.current()) is not None:
            merger.add_text(text, str(approval.project_file), project=True)
        if notice := approval.notice(approval.approved()):
            findings.append(_Finding("warning", "unapproved", notice))
    except CatalogError as error:
        merger.problems += error.problems
    return merger


def _shell_problem(command: str) -> str | None:
    if "\0" in command:
        return "holds a NUL character, so it cannot start"
    parsed = subprocess.run(["/bin/sh", "-n"], input=encode(command), capture_output=True)
    if parsed.returncode:
        return parsed.stderr.decode(errors="replace").partition("\n")[0].removeprefix("/bin/sh: ")
    return "uses [[ ]], which /bin/sh may not have; write [ ]" if _BASH_TEST.search(command) else None


def _hook_warnings(hook: Hook, native: list[str], engine: Engine, tools: Sequence[str]) -> Iterator[tuple[str, str]]:
    yield from (("dead-filter", problem) for problem in dead_filter(hook, native, tools))
    for condition in conditions(hook):
        for pattern in condition.patterns:
            if text := runaway.witness(engine, pattern):
                cost = f"takes over 1 s on {len(text):,} characters like {quoted(text, 20)}, and the Hook then fails"
                yield "runaway", f"filter.{quoted(condition.key)}: {quoted(pattern.source)} can run away: it {cost}"
    for field, command in (("when", hook.when), ("shell", hook.shell)):
        if command and command not in BUILT_IN and (problem := _shell_problem(command)):
            yield "shell-syntax", f"{field}: {problem}"


def _warnings(catalog: Catalog, engine: Engine, tools: Sequence[str], flat: set[str]) -> Iterator[_Finding]:
    native = [ref for ref, each in catalog.entries.items() if isinstance(each, Hook) and each.event != "hook_result"]
    enabled = {hook.ref for hook in catalog.enabled_hooks()}
    for ref, entry in catalog.entries.items():
        published = ref.rpartition("/")[0] in flat  # its users will enable it, and fetch its other repositories
        found = []
        if isinstance(entry, Preset):
            for member in entry.preset:
                if member not in catalog.entries and (not published or member.rpartition("/")[0] in flat):
                    hint = suggestion(member, catalog.entries.keys() - {ref, *entry.preset})
                    found.append(("dangling", f"preset: {quoted(member)} is not in the Catalog{hint}"))
        else:
            if ref not in enabled and not published:
                found.append(("not-enabled", 'nothing enables it: give it, or a Preset that lists it, "default": true'))
            found += _hook_warnings(entry, native, engine, tools)
        yield from (_Finding("warning", kind, f"{catalog.origins[ref]}: {ref}: {text}") for kind, text in found)


def _unportable(merger: Merger) -> Iterator[str]:
    for origin, ref, written in merger.seen:
        yield from (f"{origin}: {ref}: {key}: HooKit has no such field" for key in written if key in _OUR_FIELDS)
    for file in filter(Path.is_file, map(Path, dict.fromkeys(origin for origin, _, _ in merger.seen))):
        try:
            json.loads(file.read_bytes().decode())
        except ValueError:
            yield f"{file}: HooKit reads only plain JSON in UTF-8: no comments, trailing commas or byte-order mark"


@click.command()
@options.config_option
@options.source_option
@options.cwd_option
@options.actor_option
@click.option("--tool", "tools", multiple=True, metavar="NAME", help="A tool that your agent has besides Pi's.")
@click.option("--portable", is_flag=True, help="Also fail on what HooKit itself would refuse.")
@click.option("--strict", is_flag=True, help="Also fail on warnings.")
@options.json_option
def check(
    configs: Sequence[str],
    sources: options.Sources,
    cwd: str,
    actors: dict[str, Callable[[], Any]],
    tools: Sequence[str],
    portable: bool,
    strict: bool,
    as_json: bool,
) -> None:
    """Find errors, and Hooks that would never fire.

    Reads the files as they are on disk, approved or not, and runs none of their commands. Exits with 2 if the Catalog
    is broken, with 1 if --portable or --strict fails it, and else with 0.

    \b
    Examples:
      hookit check
      hookit check --config hookit.json --portable
      hookit check --source acme/policies=. --strict
    """
    findings: list[_Finding] = []
    named = bool(configs or sources)
    merger = options.merge_named(configs, sources) if named else _on_disk(Approval(cwd, None), findings)
    catalog = Catalog(merger.entries, merger.origins, (), immutabledict(merger.written))  # of the sound entries
    errors: list[str] = []
    with Engine(actors=actors) as engine:
        for step in (merger.finish, lambda: engine.session(catalog)):
            try:
                step()
            except CatalogError as error:
                errors += error.problems
        findings += _warnings(catalog, engine, tools, {source for source, _ in sources})
    if not catalog.entries and not errors:
        findings.append(_Finding("warning", "empty", "There are no Hooks. `hookit init` writes a few."))
    if errors:  # a member that is merely broken would look as if it were missing
        findings = [finding for finding in findings if finding.kind != "dangling"]
    foreign = [_Finding("error", "portable", problem) for problem in _unportable(merger)] if portable else []
    warnings, findings = len(findings), [*(_Finding("error", "catalog", e) for e in errors), *foreign, *findings]
    if as_json:
        say_json({"findings": [finding._asdict() for finding in findings]})
    else:
        for level, _, message in findings:
            complain(level, message, err=False)
        hooks = counted(sum(isinstance(entry, Hook) for entry in catalog.entries.values()), "Hook")
        say(f"{hooks}, {counted(len(findings) - warnings, 'error')}, {counted(warnings, 'warning')}.")
    raise SystemExit(2 if errors else int(bool(foreign or (strict and warnings))))
