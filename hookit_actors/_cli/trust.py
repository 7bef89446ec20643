"""`hookit trust`."""

import click

from hookit_actors import ProjectFile
from hookit_actors._cli import options
from hookit_actors._model.text import printable


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Approve without asking.")
@click.option("--revoke", is_flag=True, help="Withdraw the approval.")
@options.cwd_option
def trust(yes: bool, revoke: bool, cwd: str) -> None:
    """Review and approve the project's .pi/hookit.json.

    Its Hooks run only once approved, and the approved content stays in force until you approve again or revoke.

    \b
    Examples:
      hookit trust
      hookit trust --revoke
    """
    project = ProjectFile(cwd)
    name = printable(project.path)
    if revoke:
        click.echo(f"Revoked: the Hooks of {name} no longer run." if project.revoke() else f"{name} was not approved.")
        return
    review = project.review()
    click.echo(f"{name}\n\n{review}\n")
    if project.status == "approved":
        click.echo("This is already approved.")
        return
    click.echo("These Hooks run commands with your rights. Approval does not cover the scripts that they call.")
    if not (yes or click.confirm("Approve?")):
        raise click.ClickException("Not approved; nothing has changed.")
    project.approve()
    click.echo("Approved.")
