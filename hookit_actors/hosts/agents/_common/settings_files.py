"""Reading the agents' own settings, which may have any shape."""

import os
import pwd
from pathlib import Path
from typing import Any

from hookit_actors import CatalogError
from hookit_actors._catalog.files import is_missing, read_regular_file
from hookit_actors._catalog.parsing import parse
from hookit_actors.hosts.agents._common.answer import Json

MANAGED_PREFERENCES = Path("/Library/Managed Preferences")


def folder_in(variable: str, default: str) -> Path:
    """The folder that this environment variable names, or else the default."""
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def member(value: Any, *keys: str) -> Any:
    """What lies at these keys of someone else's JSON, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def read_settings(path: Path) -> Json:
    """Read JSON or a property list. Empty if there is no such file. Raises CatalogError if it is broken."""
    if is_missing(path):
        return {}
    if path.suffix == ".plist":
        settings = _read_property_list(path)
    else:
        text = read_regular_file(path)
        settings = parse(text, str(path)) if text.strip() else {}
    return settings if isinstance(settings, dict) else {}


def setting(path: Path, *keys: str) -> Any:
    """None if the file is broken, since the agent then gets nothing from it either."""
    try:
        return member(read_settings(path), *keys)
    except CatalogError:
        return None


def deciding_file(paths: list[Path], *keys: str) -> Path | None:
    """The last of these files that has the setting, which is the one that counts."""
    return next((path for path in reversed(paths) if setting(path, *keys) is not None), None)


def mdm_profile(domain: str) -> Path | None:
    """Return the file in which a Mac's device management keeps this program's settings for this user, if any."""
    if not MANAGED_PREFERENCES.is_dir():
        return None
    folders = (MANAGED_PREFERENCES / pwd.getpwuid(os.getuid()).pw_name, MANAGED_PREFERENCES)
    return next(filter(os.path.isfile, (folder / f"{domain}.plist" for folder in folders)), None)


def _read_property_list(path: Path) -> Any:
    import plistlib  # The server starts sooner without it.
    from xml.parsers.expat import ExpatError

    try:
        return plistlib.loads(path.read_bytes())
    except (OSError, ValueError, ExpatError) as error:
        raise CatalogError(f"{path}: cannot be read as a property list ({error})") from None
