"""What Pi's own settings say about loading our extension, and about trusting a project."""

from fnmatch import fnmatchcase
from pathlib import Path

from hookit_actors.hosts.agents._common.settings_files import setting

# With none of these in its `.pi`, and no shared skills, Pi trusts a folder unasked.
_NEEDING_TRUST = (
    "settings.json",
    "mcp.json",
    "extensions",
    "skills",
    "prompts",
    "themes",
    "SYSTEM.md",
    "APPEND_SYSTEM.md",
)
_SHARED_SKILLS = ".agents/skills"


def exclusion(agent_dir: Path, extension: Path) -> str | None:
    """The entry that keeps Pi from loading this extension, such as `pi config` writes. None if there is none."""
    listed = setting(agent_dir / "settings.json", "extensions")
    entries = [entry for entry in listed if isinstance(entry, str)] if isinstance(listed, list) else []
    relative = extension.relative_to(agent_dir)
    paths = [str(extension), str(relative), f"./{relative}"]
    for entry in entries:
        if entry.startswith("-") and entry[1:] in paths:
            return entry
    if any(f"+{path}" in entries for path in paths):
        return None
    for entry in entries:
        if entry.startswith("!") and any(fnmatchcase(name, entry[1:]) for name in (*paths, extension.name)):
            return entry
    return None


def trusts(agent_dir: Path, cwd: Path) -> bool:
    """Whether Pi trusts this folder without asking. Where it cannot ask, as in print mode, it otherwise does not."""
    for folder in (cwd, *cwd.parents):
        decision = setting(agent_dir / "trust.json", str(folder))
        if isinstance(decision, bool):
            return decision
    return not _needs_trust(cwd) or setting(agent_dir / "settings.json", "defaultProjectTrust") == "always"


def _needs_trust(cwd: Path) -> bool:
    own = [cwd / ".pi" / name for name in _NEEDING_TRUST]
    shared = [folder / _SHARED_SKILLS for folder in (cwd, *cwd.parents) if folder != Path.home().resolve()]
    return any(path.exists() for path in (*own, *shared))
