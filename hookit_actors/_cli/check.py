"""`hookit check`. It runs none of the Hooks' commands."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import click

from hookit_actors import Catalog, CatalogError, Engine, Hook
from hookit_actors._catalog.catalog import sound_part
from hookit_actors._cli import actor_options, options
from hookit_actors._cli.catalogs import merge_for_checking
from hookit_actors._cli.checks.portability import unportable
from hookit_actors._cli.checks.warnings import CheckFinding, Inspector
from hookit_actors._cli.terminal import complain, counted, say, say_json


def _problems(step: Callable[[], object]) -> list[str]:
    try:
        step()
    except CatalogError as error:
        return list(error.problems)
    return []


def _is_managed_file(path: str, managed: Catalog) -> bool:
    return os.path.realpath(path) in {os.path.realpath(origin) for origin in managed.origins.values()}


def _print(findings: Sequence[CheckFinding], hook_count: int, as_json: bool) -> None:
    if as_json:
        say_json({"findings": [{"level": each.level, "kind": each.kind, "message": each.message} for each in findings]})
        return
    for finding in findings:
        complain(finding.level, finding.message, err=False)
    errors = sum(finding.level == "error" for finding in findings)
    say(f"{counted(hook_count, 'Hook')}, {counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}.")


@click.command()
@options.config_option
@options.source_option
@options.cwd_option
@actor_options.actor_option
@click.option("--tool", "tools", multiple=True, metavar="NAME", help="A tool of your own, which no agent has built in.")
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
    """Find errors, and Hooks that cannot work.

    Reads the files as they are on disk, approved or not, and runs none of their commands. Exits with 2 if the Catalog
    is broken, with 1 if --portable or --strict fails it, and else with 0.

    \b
    Examples:
      hookit check
      hookit check --config hookit.json --portable
      hookit check --source acme/policies=. --strict
    """
    nothing = Catalog.from_dict({})
    problems: list[str] = []
    try:
        managed = Catalog.managed()
    except CatalogError as error:
        managed = nothing
        problems += error.problems
    if any(_is_managed_file(config, managed) for config in configs):  # or it would overrule itself
        managed = nothing
    merger = merge_for_checking(configs, cwd, sources, managed)
    catalog = sound_part(merger)
    own_managed = nothing if configs or sources else managed  # who names a file asks about that file

    warnings = [CheckFinding("managed", notice) for notice in own_managed.notices]
    warnings += (CheckFinding(kind, notice) for notice, kind in merger.notices.items())
    with Engine(actors=actors) as engine:
        problems += _problems(merger.finish)
        problems += _problems(lambda: engine.session(catalog))
        problems += _problems(lambda: engine.session(own_managed))
        inspector = Inspector(
            engine=engine,
            cwd=cwd,
            other_tools=tools,
            published={source for source, _ in sources},
            used=merger.used,
        )
        warnings += inspector.warnings(own_managed, beside=catalog)
        warnings += inspector.warnings(catalog, beside=managed)
    entries = [*own_managed.entries.values(), *catalog.entries.values()]
    if problems:  # an entry that is merely broken would look as if it were missing
        warnings = [warning for warning in warnings if warning.kind not in ("dangling", "exclude", "overrides")]
    elif not entries and not merger.overruled():
        warnings.append(CheckFinding("empty", "There are no Hooks. `hookit init` writes a few."))

    errors = [CheckFinding("catalog", problem, "error") for problem in problems]
    if portable:
        errors += [CheckFinding("portable", problem, "error") for problem in unportable(merger)]
    _print([*errors, *warnings], sum(isinstance(entry, Hook) for entry in entries), as_json)
    if problems:
        raise SystemExit(2)
    raise SystemExit(1 if errors or (strict and warnings) else 0)
