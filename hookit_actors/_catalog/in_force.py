"""Everything that guards a folder. The `hookit` command and every agent get it from here."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

import attrs
from immutabledict import immutabledict

from hookit_actors._catalog import layers
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.catalog import Catalog, merged
from hookit_actors._catalog.files import StrPath, agent_directory, expand_home
from hookit_actors._catalog.lost_hooks import GlobalHooksRecord
from hookit_actors._catalog.managed import FOLDER_VARIABLE, merge_managed
from hookit_actors._catalog.merging import Merger
from hookit_actors._catalog.roots import Site
from hookit_actors._catalog.stamps import Stamps
from hookit_actors._catalog.worktrees import work_tree_top


@attrs.frozen(kw_only=True, eq=False)
class InForce:
    """What to open a session with: `engine.session(it.catalog, required=it.required, project=it.project, cwd=cwd)`."""

    catalog: Catalog
    """The user's files, less any entry that has a required Hook's reference."""

    required: Catalog | None
    """The managed files, if they have entries."""

    project: str
    """The top of the git work tree, or else the folder itself."""

    notices: tuple[str, ...]
    """All that the user should be told, the Catalogs' own notices included."""

    replaced: Mapping[str, str]
    """For each entry that replaces an earlier file's, that file."""

    used: frozenset[str]
    """The entries that come from the package, by `use`, and that no file has."""

    project_folders: tuple[str, ...] = ()
    """The folders that have a project file or an approval, outermost first, even if project files were left out."""

    awaiting_approval: tuple[str, ...] = ()
    """Those of them whose file is not what is approved."""

    held_back: Mapping[str, str] = immutabledict()
    """The notice for each of those where approval would change what runs. The others' Hooks only refuse."""

    _stamps: Stamps = attrs.field(repr=False)

    def is_current(self) -> bool:
        """False once anything that went into this has changed, appeared or gone. It only calls `stat`."""
        return self._stamps.are_current()


def load_in_force(
    cwd: StrPath, *, environment: Mapping[str, str] | None = None, project_files: bool = True, remember: bool = True
) -> InForce:
    """Read the managed files, the global file, and what is in force of the project files from `cwd` upward.

    `environment` stands in for the process's own, and relative paths in it start at `cwd`. The notice that the global
    file has lost a Hook is given only once, so a caller that shows no notices passes `remember=False`.
    Raises CatalogError, which is a BrokenManagedFiles if those are at fault.
    """
    reader = _LayerReader(cwd, environment)
    approval = Approval(cwd, reader.agent_dir, stamps=reader.stamps)
    reader.stamps.add(approval.global_file)
    layers.add_global_file(reader.merger, approval)
    enabled_globally = {hook.ref for hook in reader.merger.enabled_hooks()}
    projects = [each for each in (*approval.above(), approval) if each.exists() or each.has_file()]
    counted = projects if project_files else []
    held_back = layers.add_projects(reader.merger, counted, reader.required.enabled_hooks())
    in_force = reader.finish()

    record = GlobalHooksRecord(approval.global_file)
    loss = record.notice(enabled_globally | reader.merger.reserved.keys())
    if remember:
        record.save(enabled_globally)
    return attrs.evolve(
        in_force,
        notices=(*in_force.notices, loss) if loss else in_force.notices,
        project_folders=tuple(project.project for project in projects),
        awaiting_approval=tuple(project.project for project in counted if project.is_awaited()),
        held_back=held_back,
    )


def load_named(cwd: StrPath, add_files: Callable[[Merger], object]) -> InForce:
    """The same with files that are named outright, in place of the global and project files."""
    reader = _LayerReader(cwd, None)
    add_files(reader.merger)
    return reader.finish()


def merge_as_saved(merger: Merger, cwd: StrPath) -> None:
    """Add the global and project files as they are on disk, approved or not, since an author checks them first."""
    approval = Approval(cwd, None)
    layers.add_global_file(merger, approval)
    for each in (*approval.above(), approval):
        layers.add_as_saved(merger, each)


def project_of(cwd: StrPath, stamps: Stamps | None = None) -> str:
    """The top of the git work tree, or else the folder itself."""
    folder = Path(os.path.realpath(cwd))
    return str(work_tree_top(folder, stamps or Stamps()) or folder)


def merger_under(required: Catalog, site: Site) -> Merger:
    """A Merger that ignores entries with the reference of one of these required Hooks."""
    merger = Merger(site)
    merger.reserved = {hook.ref: required.origins[hook.ref] for hook in required.enabled_hooks()}
    return merger


class _LayerReader:
    """Reads the managed files, and holds the Merger to which the caller adds the user's."""

    def __init__(self, cwd: StrPath, environment: Mapping[str, str] | None) -> None:
        start = Path() if environment is None else Path(cwd)
        variables = os.environ if environment is None else environment

        def folder_named_by(variable: str) -> Path | None:
            value = variables.get(variable)
            return (start / expand_home(value, variables)).absolute() if value else None

        self.stamps = Stamps()
        self.stamps.add(Path(cwd).absolute())  # It may be a link that is later pointed elsewhere.
        self.agent_dir = agent_directory(folder_named_by("PI_CODING_AGENT_DIR"), variables)
        self._project = project_of(cwd, self.stamps)
        self.required = merged(merge_managed(folder_named_by(FOLDER_VARIABLE), self.stamps))
        site = Site(project=self._project, agent_dir=self.agent_dir, environment=variables)
        self.merger = merger_under(self.required, site)

    def finish(self) -> InForce:
        catalog = merged(self.merger)
        return InForce(
            catalog=catalog,
            required=self.required if self.required.entries else None,
            project=self._project,
            notices=(*self.required.notices, *catalog.notices),
            replaced=self.merger.replaced,
            used=frozenset(self.merger.used),
            stamps=self.stamps,
        )
