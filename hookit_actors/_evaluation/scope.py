"""What one Hook may see of its session: its project, its roots, the disk and the environment."""

import os

from hookit_actors._evaluation.state import Request
from hookit_actors._model.entries import Hook, is_starter, own_project, placement
from hookit_actors._operations.paths import normal


def project_of(hook: Hook, request: Request) -> str:
    return own_project(hook) or request.session.project


def is_data_only(hook: Hook, request: Request) -> bool:
    """Whether the Hook is of a data-only session's own Catalog, whose author may learn nothing about the host."""
    return request.session.is_data_only and hook.ref not in request.hooks.required_refs


def roots_of(hook: Hook, request: Request, *, for_actor: bool = False) -> tuple[str, ...]:
    """The other folders that count as inside the Hook's project, as absolute paths."""
    return (*_original_project(hook, request), *_added_roots(hook, request, for_actor=for_actor))


def _original_project(hook: Hook, request: Request) -> tuple[str, ...]:
    """An agent must not get round `./locked/**` by moving to another work tree and writing back into the first."""
    original = request.context.original_project
    project = project_of(hook, request)
    if original is None or not _holds(request.session.project, project):
        return ()
    return (normal(f"{original}/{project.removeprefix(request.session.project)}"),)


def _added_roots(hook: Hook, request: Request, *, for_actor: bool) -> tuple[str, ...]:
    if hook.ref in request.hooks.required_refs:
        return ()
    placed = placement(hook)
    # Actors run outside a session's sandbox, so its own Catalog must not lead them to other folders.
    is_trusted = not (placed.is_unapproved or request.session.command_prefix)
    named = placed.roots if is_trusted or not for_actor else ()
    if is_starter(hook):
        named += request.context.added_directories
    work_trees = request.work_trees if is_starter(hook) else ()
    if not named and not work_trees:
        return ()
    project = project_of(hook, request)
    folders = [_absolute(root, project, request) for root in named]
    # A folder that holds the project would make everything around it count as inside. A work tree may hold it,
    # since some agents make theirs inside the main one.
    roots = [folder for folder in folders if not _holds(folder, project)] + list(work_trees)
    agent_directory = _absolute(variable(request, b"PI_CODING_AGENT_DIR") or "~/.pi/agent", project, request)
    return tuple(dict.fromkeys(root for root in roots if root != project and not _holds(root, agent_directory)))


def variable(request: Request, name: bytes) -> str:
    """One of the session's environment variables, or the empty string."""
    return os.fsdecode(request.session.env.get(name, request.ambient.get(name, b"")))


def _absolute(path: str, project: str, request: Request) -> str:
    if path == "~" or path.startswith("~/"):
        path = (variable(request, b"HOME") or "/") + path.removeprefix("~")
    return normal(os.path.join(project, path))


def _holds(folder: str, path: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")
