"""The file that Pi loads. It names this Python and this package, which an installed wheel cannot know of itself."""

import hashlib
import json
import sys
from pathlib import Path

import safer

from hookit_actors import HookitError
from hookit_actors.hosts._environment import split_at_python_version

_NAME = "hookit-actors.js"
_MARK = b"// Written by `hookit pi`."
_HERE = Path(__file__).absolute().parent


def source() -> bytes:
    """The launcher for this installation."""
    extension = "*".join(split_at_python_version(_HERE / "extension" / "index.js"))
    # Not resolved: a virtual environment's Python is a link, and only the link knows the environment.
    places = {"python": sys.executable, "extension": extension}
    return (_HERE / "launcher.js").read_bytes().replace(b"__PLACES__", json.dumps(places).encode())


def _write(path: Path) -> Path:
    content = source()
    if not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        with safer.open(path, "wb", temp_file=True) as file:
            file.write(content)
    return path


def installed_path(agent_dir: Path) -> Path:
    """Where Pi finds the launcher. Raises HookitError if a file of someone else's is there."""
    path = agent_dir / "extensions" / _NAME
    if path.exists() and not path.read_bytes().startswith(_MARK):
        raise HookitError(f"{path} was not written by `hookit pi install`, so it is left alone; move it away first")
    return path


def standalone(agent_dir: Path) -> Path:
    """A launcher that Pi does not discover. Each installation of this package has its own."""
    key = hashlib.sha256(json.dumps([sys.executable, str(_HERE)]).encode()).hexdigest()[:12]
    return _write(agent_dir / "hookit-launchers" / key / _NAME)


def install(agent_dir: Path) -> Path:
    """Make Pi load the extension in every session. Returns the file."""
    return _write(installed_path(agent_dir))


def uninstall(agent_dir: Path) -> Path | None:
    """Returns the file that was removed, or None if there was none."""
    path = installed_path(agent_dir)
    if not path.exists():
        return None
    path.unlink()
    return path
