"""The `.env` file that Gemini CLI loads into its own environment."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from hookit_actors._catalog.files import expand_home
from hookit_actors.hosts.agents._common.variables import ProjectVariable

# As the npm package dotenv reads a line.
_ASSIGNMENT = re.compile(
    r"""^[^\S\n]*(?:export\s+)?(?P<name>[\w.-]+)(?:\s*=|:\s)"""
    r"""(?:\s*(?P<quote>["'`])(?P<quoted>.*?)(?P=quote)[^\S\n]*(?=#|$)|(?P<bare>[^#\n]*))""",
    re.MULTILINE | re.DOTALL,
)


def project_variables(folder: Path, environment: Mapping[str, str]) -> Iterator[ProjectVariable]:
    """It loads the nearest file. One in the home is the user's own."""
    home = expand_home(environment.get("GEMINI_CLI_HOME") or "~", environment).resolve()
    files = (each / name for each in (folder, *folder.parents) for name in (".gemini/.env", ".env"))
    file = next(filter(os.path.exists, files), None)
    if file is None or file in (home / ".env", home / ".gemini/.env"):
        return
    if not (file.is_file() and os.access(file, os.R_OK)):
        return
    for found in _ASSIGNMENT.finditer(file.read_text(encoding="utf-8-sig", errors="replace")):
        value = found["quoted"] if found["quote"] else found["bare"].strip()
        if found["quote"] == '"':
            value = value.replace("\\n", "\n").replace("\\r", "\r")
        if value:
            yield ProjectVariable(file, found["name"], value)
