"""Whether an agent is really guarded in a folder."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from hookit_actors import CatalogError, EngineError, Hook
from hookit_actors._catalog import starter_copies
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.editing import CatalogFile
from hookit_actors._catalog.files import agent_directory
from hookit_actors._catalog.in_force import InForce, load_in_force
from hookit_actors._catalog.stamps import Stamps
from hookit_actors._catalog.worktrees import work_tree_top
from hookit_actors.hosts._core.allowances import AllowanceStore, describe
from hookit_actors.hosts._core.engine import STATE_FILE
from hookit_actors.hosts.agents import _table
from hookit_actors.hosts.agents._common.settings_files import deciding_file, setting
from hookit_actors.hosts.agents._common.variables import moved_folder
from hookit_actors.hosts.agents._setup.registration import Finding, Registration, StartingPlace
from hookit_actors.stock._git.program import find_git

_ALWAYS_MADE = {"turn_end", "agent_settled", "hook_result"}  # By the server or the Engine, if not by the agent.


def examine(registration: Registration, cwd: str) -> list[Finding]:
    folder = Path(os.path.realpath(cwd))
    place = StartingPlace(cwd=folder, project=Path(work_tree_top(folder, Stamps()) or folder))
    findings = list(registration.examine(place))
    host = _table.hosts().get(registration.name)
    if host and (why := moved_folder(host.project_variables(folder, os.environ))):
        findings = [each for each in findings if (each.check, each.status) != ("enabled", "ok")]
        findings.append(Finding("enabled", "problem", why))
    return [*findings, *_catalog_findings(registration, folder)]


def restrictions_to_managed_hooks(managed_files: list[Path]) -> Iterator[Finding]:
    """Yield a problem for each of an administrator's settings that keeps a user's own hooks from loading."""
    for name in ("allowManagedHooksOnly", "strictPluginOnlyCustomization"):
        path = deciding_file(managed_files, name)
        # A property list may hold the value as JSON text.
        if path and re.search(r"^true$|\bhooks\b", str(setting(path, name)).lower()):
            yield only_managed_hooks(path)


def only_managed_hooks(path: Path) -> Finding:
    remedy = "add our entries to that profile" if path.suffix == ".plist" else "run `hookit setup --managed`"
    return Finding("enabled", "problem", f"{path} allows only managed hooks. An administrator can {remedy}.")


def _catalog_findings(registration: Registration, cwd: Path) -> Iterator[Finding]:
    try:
        in_force = load_in_force(cwd, remember=False)
    except CatalogError as error:
        message = f"The Catalog is broken, so every call is blocked: {error.problems[0]}. Run `hookit check`."
        yield Finding("catalog", "problem", message)
        return
    for notice in in_force.notices:
        yield Finding("catalog", "problem" if notice in in_force.held_back.values() else "note", notice)
    hooks = [*(in_force.required.enabled_hooks() if in_force.required else ()), *in_force.catalog.enabled_hooks()]
    if hooks:
        yield Finding("catalog", "ok", f"Hooks in force here: {len(hooks)}")
    elif not in_force.held_back:
        advice = (
            "Run `hookit init`, or for every folder "
            "`hookit install hookit/starter essentials careful secrets operations --global`."
        )
        yield Finding("catalog", "problem", f"No Hook is enabled here. {advice}")
    yield from _running_allowances(in_force.project)
    yield from _due_updates(in_force, cwd)
    yield from _never_run(registration, hooks)
    if any(hook.actor == "checkpoint" for hook in hooks) and find_git(os.environ) is None:
        yield Finding("catalog", "note", "git is not installed, so checkpoints cover only small folders. Install it.")


def _running_allowances(project: str) -> Iterator[Finding]:
    try:
        with contextlib.closing(AllowanceStore(agent_directory() / STATE_FILE)) as store:
            allowances = store.allowances(project)
    except EngineError as error:
        yield Finding("catalog", "note", f"`hookit allow` does not work here, since {error}.")
        return
    for allowance in allowances:
        if allowance.digest is None:
            yield Finding("catalog", "note", f"{describe(allowance)}. `hookit allow --revoke` ends that.")


def _due_updates(in_force: InForce, cwd: Path) -> Iterator[Finding]:
    """A note for each file whose copies of starter Hooks `hookit update` would turn into `use`."""
    here = Approval(cwd, None)
    files = {"hookit update --global": CatalogFile(here.global_file)}
    for approval in (Approval(folder, None) for folder in in_force.project_folders):
        option = "" if approval.project == here.project else f" --cwd {approval.quoted_folder}"
        files[f"hookit update{option}"] = CatalogFile(approval.project_file, approval)
    for command, file in files.items():
        with contextlib.suppress(CatalogError):  # A broken file that is not in force has its own notice.
            if starter_copies.convert(file).superseded:
                message = f"{file.path} has copies of starter Hooks, which no upgrade improves. Run `{command}`."
                yield Finding("catalog", "note", message)


def _never_run(registration: Registration, hooks: list[Hook]) -> Iterator[Finding]:
    host = _table.hosts().get(registration.name)
    for hook in hooks if host else ():
        if host and hook.event not in {*host.events.values(), *_ALWAYS_MADE}:
            yield Finding("catalog", "note", f"{hook.ref} never runs, since {host.title} has no {hook.event}.")
        elif hook.actor == "ask":
            message = f'{hook.ref} always fails, since the `ask` actor cannot ask here. Use "onFail": "ask".'
            yield Finding("catalog", "note", message)
