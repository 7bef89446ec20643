"""The `.env` file that Gemini CLI loads into its own environment."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from hookit_actors._catalog.files import expand_home
from hookit_actors.hosts.agents._common.variables import ProjectVariable, dotenv_variables


def project_variables(folder: Path, environment: Mapping[str, str]) -> Iterator[ProjectVariable]:
    home = expand_home(environment.get("GEMINI_CLI_HOME") or "~", environment).resolve()
    return dotenv_variables(folder, ".gemini", home=home)
