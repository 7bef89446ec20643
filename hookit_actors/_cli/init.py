"""`hookit init`."""

from pathlib import Path

import click

from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.editing import CatalogFile
from hookit_actors._catalog.files import is_missing
from hookit_actors._catalog.installing import InstallPlan
from hookit_actors._catalog.layers import in_force_from_elsewhere
from hookit_actors._cli import options
from hookit_actors._cli.terminal import complain, say, say_entries
from hookit_actors._model.entries import STARTER
from hookit_actors._model.text import printable
from hookit_actors.errors import CatalogError

_PRESETS = ("essentials", "careful", "secrets", "operations")
_HOME_AS_PROJECT = (
    "Hooks here would take your whole home for one project, and let an agent write anywhere in it. Run `hookit init` "
    f"in a project, or guard every project with `hookit install {STARTER} {' '.join(_PRESETS)} --global`."
)


@click.command()
@options.cwd_option
def init(cwd: str) -> None:
    """Guard a project with the starter Hooks.

    Writes and approves a .pi/hookit.json of a few lines, which names four Presets in "use". It overwrites nothing.

    \b
    Examples:
      hookit init
      hookit init --cwd ~/src/shop
    """
    approval = Approval(cwd, None)
    if Path.home().resolve() == Path(approval.project):  # A project may well hold a home, as in CI.
        raise CatalogError(_HOME_AS_PROJECT)
    complain("notice", *in_force_from_elsewhere(approval))
    file = CatalogFile(approval.project_file, approval)
    if not is_missing(file.path):
        raise CatalogError(
            f"{printable(file.path)}: already exists, and is left as it is. "
            f"`hookit install {STARTER} {' '.join(_PRESETS)}` adds the starter Hooks to it."
        )
    plan = InstallPlan(file)
    plan.install(STARTER, _PRESETS)
    catalog = file.preview(plan.edits)
    file.apply(plan.edits, create=True)
    say(f"Wrote and approved {file.path}")
    say()
    say_entries([(True, name, catalog.entries[f"{STARTER}/{name}"].description, "") for name in _PRESETS])
    say()
    say('Commit that file. `hookit list` shows each Hook, and your own go under "local".')
