"""The file that Pi loads. It finds this Python and this package, which an installed wheel cannot know of itself."""

import hashlib
import json
import sys
from pathlib import Path

from hookit_actors import HookitError
from hookit_actors._catalog.replacing import replace_file
from hookit_actors.hosts._environment import split_at_python_version

_NAME = "hookit-actors.js"
_MARK = b"// Written by `hookit pi`."
_HERE = Path(__file__).absolute().parent


def places() -> str:
    """Return the JSON that says where this installation is."""
    extension = "*".join(split_at_python_version(_HERE / "extension" / "index.js"))
    # Not resolved: a virtual environment's Python is a link, and only the link knows the environment.
    return json.dumps({"python": sys.executable, "extension": extension})


def source(own_places: str | None = None) -> str:
    """Without `own_places` it is the same on every machine, and reads them from the file that `hookit setup` writes."""
    return (_HERE / "launcher.js").read_text(encoding="utf-8").replace("__PLACES__", own_places or "undefined")


def installed_path(agent_dir: Path) -> Path:
    """Where Pi finds the launcher. Raises HookitError if a file of someone else's is there."""
    path = agent_dir / "extensions" / _NAME
    if path.exists() and not path.read_bytes().startswith(_MARK):
        raise HookitError(f"{path} was not written by `hookit pi install`, so it is left alone; move it away first")
    return path


def standalone(agent_dir: Path) -> Path:
    """A launcher that Pi does not discover. Each installation of this package has its own."""
    key = hashlib.sha256(json.dumps([sys.executable, str(_HERE)]).encode()).hexdigest()[:12]
    path = agent_dir / "hookit-launchers" / key / _NAME
    text = source(places())
    if not path.exists() or path.read_bytes() != text.encode():
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, text)
    return path
