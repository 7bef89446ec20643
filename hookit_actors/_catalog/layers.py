"""The global file and the project files that count in a folder, merged in order."""

from collections.abc import Iterator, Sequence

from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.files import is_missing
from hookit_actors._catalog.merging import Merger
from hookit_actors._catalog.roots import Site
from hookit_actors._catalog.unapproved import add_refusals
from hookit_actors._model.entries import Hook
from hookit_actors._model.text import printable
from hookit_actors.errors import CatalogError


def add_global_file(merger: Merger, approval: Approval) -> None:
    if not is_missing(approval.global_file):
        merger.add_found_file(approval.global_file, "global")


def add_projects(
    merger: Merger, projects: Sequence[Approval], required: Sequence[Hook], *, tie_to_folder: bool = True
) -> dict[str, str]:
    """Add what is approved in these folders, and then what needs no approval.

    Returns the notice of each folder whose file holds something that is not in force.
    """
    for project in projects:
        _add_approved(merger, project, tie_to_folder=tie_to_folder)
    held_back = {}
    for project in projects:
        if standing := add_refusals(merger, project, required):
            merger.notices[standing.notice] = "unapproved"
            if standing.is_held_back:
                held_back[project.project] = standing.notice
    return held_back


def _add_approved(merger: Merger, approval: Approval, *, tie_to_folder: bool = True) -> None:
    text = approval.in_force()
    if text is not None:
        merger.add_text(text, approval.origin, "project", folder=approval.project if tie_to_folder else None)


def add_as_saved(merger: Merger, approval: Approval) -> None:
    """Add one folder's file as it is on disk, approved or not. Where there is none, add what is in force."""
    try:
        text = approval.current() if approval.has_file() else None
        if text is None:
            _add_approved(merger, approval)
        else:
            merger.add_text(text, str(approval.project_file), "project", folder=approval.project)
        if notice := approval.notice(approval.in_force()):
            merger.notices[notice] = "unapproved"
    except CatalogError as error:
        merger.problems += error.problems


def merge_beneath(approval: Approval) -> Merger:
    """What a folder's project file is merged onto: the global file, and the approved files above it."""
    merger = Merger(Site(project=approval.project, agent_dir=approval.agent_dir))
    add_global_file(merger, approval)
    for above in approval.above():
        _add_approved(merger, above)
    return merger


def in_force_from_elsewhere(approval: Approval) -> Iterator[str]:
    """A sentence for each other folder's project file that counts in this one."""
    for above in approval.above():
        if above.exists():
            yield f"{printable(above.origin)} is in force here too. To act on it, pass --cwd {above.quoted_folder}."
    if main := approval.inherited:
        yield (
            f"{printable(main.project_file)} is in force in this linked worktree, until a file is approved here. "
            f"To act on it, pass --cwd {main.quoted_folder}."
        )
