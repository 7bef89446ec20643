"""`hookit init`."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

import click

from hookit_actors import CatalogError
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.editing import CatalogFile
from hookit_actors._catalog.files import is_missing
from hookit_actors._catalog.installing import Plan
from hookit_actors._catalog.layers import in_force_from_elsewhere
from hookit_actors._catalog.remotes import STARTER_DIRECTORY
from hookit_actors._cli import options
from hookit_actors._cli.cases import CASES_DIRECTORY
from hookit_actors._cli.terminal import complain, say, say_entries
from hookit_actors._model.entries import STARTER
from hookit_actors._model.text import printable

_HOME_AS_PROJECT = (
    "These Hooks take your whole home for one project, so they let an agent write anywhere in it and wipe a project "
    "below it. To guard each project by itself, run `hookit trust --revoke`, delete that file, and run "
    f"`hookit install {STARTER} essentials --global`."
)


def _copy_cases(names: Iterable[str], directory: Path) -> None:
    directory.mkdir(exist_ok=True)
    for name in names:
        with contextlib.suppress(FileExistsError), open(directory / f"{name}.jsonl", "xb") as file:
            file.write((STARTER_DIRECTORY / "cases" / f"{name}.jsonl").read_bytes())


@click.command()
@options.cwd_option
def init(cwd: str) -> None:
    """Guard a project with the essential Hooks.

    Writes and approves .pi/hookit.json, and puts the Hooks' test cases in .pi/hookit-tests. It overwrites nothing.

    \b
    Examples:
      hookit init
      hookit init --cwd ~/src/shop
    """
    approval = Approval(cwd, None)
    complain("notice", *in_force_from_elsewhere(approval))
    file = CatalogFile(approval.project_file, approval)
    if not is_missing(file.path):
        raise CatalogError(
            f"{printable(file.path)}: already exists, and is left as it is. "
            f"`hookit install {STARTER} essentials` adds the starter Hooks to it."
        )
    plan = Plan(file)
    plan.install(STARTER, ["essentials"])
    changes = list(plan.changes.values())
    catalog = file.preview(changes)
    file.apply(changes, create=True)
    names = {hook.ref.rpartition("/")[2]: hook for hook in catalog.enabled_hooks() if hook.ref in plan.changes}
    _copy_cases(names, Path(cwd, CASES_DIRECTORY))
    say(f"Wrote and approved {file.path}")
    say()
    say_entries([(True, name, hook.description, "") for name, hook in names.items()])
    say()
    say(f'`hookit test` tries them, `hookit install {STARTER}` lists more, and your own go under "local".')
    if Path.home().resolve().is_relative_to(approval.project):
        complain("notice", _HOME_AS_PROJECT)
