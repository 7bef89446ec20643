"""`hookit trust`."""

import click

from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.catalog import Catalog
from hookit_actors._catalog.in_force import merger_under
from hookit_actors._catalog.layers import in_force_from_elsewhere
from hookit_actors._catalog.project import ProjectFile
from hookit_actors._catalog.roots import Site
from hookit_actors._cli import options
from hookit_actors._cli.terminal import complain, require_consent
from hookit_actors._model.text import printable
from hookit_actors.errors import CatalogError


def _overruled(project: ProjectFile) -> list[str]:
    """The notices for what this file says about required Hooks, which approving it will not change."""
    try:
        merger = merger_under(Catalog.managed(), Site())
    except CatalogError as error:
        return list(error.problems)
    merger.add_found_file(project.path)
    return merger.overruled()


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Approve without asking.")
@click.option("--revoke", is_flag=True, help="Put all its Hooks out of force, until you approve it.")
@options.cwd_option
def trust(yes: bool, revoke: bool, cwd: str) -> None:
    """Review and approve the project's .pi/hookit.json.

    Until then, only its Hooks that just refuse are in force. After a change, this shows what differs. The approved
    content stays in force until you approve again or revoke.

    \b
    Examples:
      hookit trust
      hookit trust --revoke
    """
    project = ProjectFile(cwd)
    here = Approval(cwd, None)
    name = printable(project.path)
    if revoke:
        if project.revoke() or project.status != "absent":
            click.echo(f"Revoked: the Hooks of {name} no longer run.")
        else:
            click.echo(f"{name} was not approved.")
        complain("notice", *in_force_from_elsewhere(here))
        return
    if project.status in ("absent", "deleted"):  # The user may have meant a file above.
        complain("notice", *in_force_from_elsewhere(here))
        for above in here.above():
            if above.is_awaited():
                complain("notice", f"{above.project_file} awaits approval: pass --cwd {above.quoted_folder}.")
    review = project.review()
    click.echo(f"{name}\n\n{review}\n")
    complain("notice", *_overruled(project))
    if project.status == "approved":
        click.echo("This is already approved.")
        return
    click.echo("Any command in this file runs with your rights. Approval covers only the scripts shown here.")
    require_consent("Approve?", yes=yes, otherwise="Not approved; nothing has changed.")
    project.approve()
    click.echo("Approved.")
