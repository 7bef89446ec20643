"""How `hookit setup` and `hookit doctor` deal with one agent."""

import abc
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import ClassVar, Literal

import attrs

from hookit_actors.hosts.agents._setup import changes, launcher
from hookit_actors.hosts.agents._setup.changes import FileChange, own_file
from hookit_actors.hosts.agents._setup.command import launcher_script
from hookit_actors.hosts.agents._table import AGENTS

_SKILL = Path(__file__).absolute().parents[3] / "skills" / "hookit" / "SKILL.md"
_SKILL_MARK = "<!-- Installed by `hookit setup`, which replaces or removes this file. -->"

Check = Literal["registered", "trusted", "enabled", "catalog", "answers"]


@attrs.frozen
class Finding:
    """One thing that `hookit doctor` found. A problem means that the agent is not guarded, and says what to do."""

    check: Check
    status: Literal["ok", "note", "problem"]
    message: str


@attrs.frozen(kw_only=True)
class StartingPlace:
    """Where an agent would be started."""

    cwd: Path
    project: Path
    """The top of the git work tree, or else `cwd`."""


class Registration(abc.ABC):
    name: ClassVar[str]
    """Also the name of the agent's program."""

    protected_files: ClassVar[tuple[str, ...]]
    """The files by which the agent could switch our entries off. A test holds the starter Hooks to this list.

    A relative path is in the project, and `any` stands for every name in its folder.
    """

    has_managed_settings: ClassVar[bool] = False
    """Whether `--managed` can register us for every user."""

    @property
    def title(self) -> str:
        return AGENTS[self.name]

    @abc.abstractmethod
    def folder(self) -> Path:
        """Where the user's settings of this agent are."""

    @abc.abstractmethod
    def change(self, *, managed: bool, remove: bool) -> FileChange:
        """What registers us, or undoes that. Raises CannotEdit."""

    @abc.abstractmethod
    def describe(self, *, managed: bool) -> list[str]:
        """What is registered, a line for each thing."""

    @abc.abstractmethod
    def examine(self, place: StartingPlace) -> Iterator[Finding]:
        """Whether the agent would call us there, and get an answer."""

    def is_installed(self) -> bool:
        return shutil.which(self.name) is not None or self.folder().is_dir()

    def apply(self, change: FileChange, *, managed: bool, remove: bool) -> Sequence[str]:
        """Make the change, and whatever goes with it. Returns what more there is to tell."""
        if change.alters:
            change.apply(for_everyone=managed)
        return ()

    def launcher_text(self) -> str:
        """What the user's entries find this install by."""
        return launcher_script(self.name)

    def launcher_change(self, settings_file: Path, *, remove: bool) -> FileChange:
        return launcher.change(self.name, self.launcher_text(), settings_file=settings_file, remove=remove)

    def missing_launcher(self, command: str) -> Finding | None:
        """Return a problem if this registered command runs a launcher that is not there."""
        if launcher.shell_path(self.name) in command and not launcher.path(self.name).exists():
            return self.unregistered("The settings are there, but set-up has not run on this machine.")
        return None

    def skill(self, *, remove: bool) -> FileChange | None:
        """What installs the skill for writing Hooks, or removes it."""
        text = None if remove else f"{_SKILL.read_text(encoding='utf-8')}\n{_SKILL_MARK}\n"
        return own_file(self.folder() / "skills" / "hookit" / "SKILL.md", text, mark=_SKILL_MARK)

    def unregistered(self, what: str) -> Finding:
        return Finding("registered", "problem", f"{what} Run `hookit setup {self.name}`.")


def system_path(in_etc: str, *, on_macos: str | None = None) -> Path:
    return Path(on_macos) if on_macos and sys.platform == "darwin" else changes.ETC / in_etc
