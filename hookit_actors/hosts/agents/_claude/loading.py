"""Asking Claude Code whether it loads a settings file. One value of the wrong type makes it skip all of the file."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from hookit_actors import HookitError
from hookit_actors.hosts.agents._common.answer import Json

_SECONDS = 60
# A session that gets no prompt, and starts none of the user's hooks, plugins or MCP servers.
_ARGUMENTS = (
    "--print",
    "--bare",
    "--setting-sources=user",
    "--permission-mode=plan",
    "--strict-mcp-config",
    "--no-session-persistence",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
)
_PROVIDER_VARIABLE = re.compile(r"CLAUDE_CODE_USE_\w+")
_REQUEST = {"type": "control_request", "request_id": "hookit", "request": {"subtype": "get_settings"}}


def why_not_loaded(path: Path) -> str | None:
    """Claude Code's objection to these user settings, or None if it loads them. Raises HookitError if it is silent."""
    settings = _settings_with(path)
    if any(source["source"] == "userSettings" for source in settings["sources"]):
        return None
    errors = [f"{error.get('path')}: {error.get('message')}" for error in settings.get("errors", ())]
    return errors[0] if errors else "`claude doctor` says why"


def _settings_with(path: Path) -> Json:
    program = shutil.which("claude")
    if program is None:
        raise HookitError("`claude` is not on PATH")
    # Claude Code writes to its folder whenever it starts, so it is given one that has only a copy of the file.
    with tempfile.TemporaryDirectory(prefix="hookit-", ignore_cleanup_errors=True) as folder:
        try:
            shutil.copyfile(path, Path(folder, "settings.json"))
            done = subprocess.run(
                [program, *_ARGUMENTS, f"--settings={json.dumps(_without_providers(path))}"],
                cwd=folder,
                env={**os.environ, "CLAUDE_CONFIG_DIR": folder, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
                input=f"{json.dumps(_REQUEST)}\n".encode(),
                capture_output=True,
                timeout=_SECONDS,
            )
        except OSError as error:
            raise HookitError(f"`claude` cannot be started ({error.strerror})") from None
        except subprocess.TimeoutExpired:
            raise HookitError(f"`claude` gave no answer in {_SECONDS} s") from None
    for line in done.stdout.splitlines():
        match _parsed(line):
            case {"type": "control_response", "response": {"response": {"sources": list()} as settings}}:
                return dict(settings)
    raise HookitError("this version of `claude` does not say")


def _without_providers(path: Path) -> Json:
    """With a cloud provider such as Bedrock switched on, it would start to sign in."""
    variables = _PROVIDER_VARIABLE.findall(" ".join([path.read_text(errors="replace"), *os.environ]))
    return {"env": dict.fromkeys(variables, "0")}


def _parsed(line: bytes) -> object:
    try:
        return json.loads(line)
    except ValueError:
        return None
