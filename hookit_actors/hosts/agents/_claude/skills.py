"""Claude Code's skills. It runs the commands in a skill's text, and reads the files that it mentions, with no Event."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from hookit_actors._catalog.files import expand_home
from hookit_actors.hosts.agents._common.host import AgentRequest

_COMMAND = re.compile(r"```!\s*(.*?)\n?```|(?<!\S)!`([^`]+)`", re.DOTALL)
_ARGUMENT = re.compile(r"\$ARGUMENTS\[(\d+)\]|\$(\d+)\b|\$ARGUMENTS")
_PLUGINS = ("plugins/cache/*/*/*", "skills/*")


def texts_of(request: AgentRequest) -> Iterator[tuple[Path, str]]:
    """Yield each file that this Skill call may mean, and its text with the call's arguments filled in."""
    call = request.payload["tool_input"]
    name = call["skill"].strip().removeprefix("/").rpartition(":")[2]
    for file in dict.fromkeys(_skill_files(request)):
        if not (file.is_file() and os.access(file, os.R_OK)):
            continue
        text = file.read_text(encoding="utf-8", errors="replace")
        is_named = name == (file.parent.name if file.name == "SKILL.md" else file.stem)
        if is_named or re.search(rf"^name: *[\"']?{re.escape(name)}[\"']? *\r?$", text, re.MULTILINE):
            text = _with_arguments(text, call.get("args") or "")
            yield file, text.replace("${CLAUDE_SKILL_DIR}", str(file.parent))


def commands_in(text: str) -> list[str]:
    return [(block or inline).strip() for block, inline in _COMMAND.findall(text)]


def _skill_files(request: AgentRequest) -> Iterator[Path]:
    users = expand_home(request.environment.get("CLAUDE_CONFIG_DIR") or "~/.claude", request.environment)
    starts = [Path(request.payload["cwd"]), Path(request.environment.get("CLAUDE_PROJECT_DIR") or request.cwd)]
    projects = [folder / ".claude" for start in starts for folder in (start, *start.parents)]
    plugins = [plugin for pattern in _PLUGINS for plugin in users.glob(pattern)]
    for folder in dict.fromkeys([users, *projects, *plugins]):
        yield from folder.glob("skills/*/SKILL.md")
        yield from folder.glob("commands/**/*.md")


def _with_arguments(text: str, arguments: str) -> str:
    words = arguments.split()

    def value(placeholder: re.Match[str]) -> str:
        index = placeholder[1] or placeholder[2]
        return arguments if index is None else "".join(words[int(index) : int(index) + 1])

    filled, placeholders = _ARGUMENT.subn(value, text)
    return filled if placeholders else f"{text}\n{arguments}"
