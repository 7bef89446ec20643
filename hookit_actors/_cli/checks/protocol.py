"""Commands that were written as Claude Code's hooks. Without `"protocol": "claude"` they pass what they should stop."""

import os
import re
from collections.abc import Iterator

from hookit_actors import Hook
from hookit_actors._model.claude_names import PROJECT_VARIABLE

_SIGNS = re.compile(
    rf"""["'.]tool_(?:input|name)\b|\.claude/hooks/|{PROJECT_VARIABLE}"""
    r"|hook_event_name|hookSpecificOutput|permissionDecision|stop_hook_active"
)
_PROJECT = re.compile(rf"\$\{{?(?:{PROJECT_VARIABLE}|PI_CWD|PWD)(?::-[^}}]*)?\}}?")
_WORD = re.compile(r"""(?:[^\s;|&<>()"']|"[^"]*"|'[^']*')+""")
_BYTES_READ = 256 * 1024


def missing_protocol(hook: Hook, folder: str) -> Iterator[str]:
    """`folder` is where the Hook's commands run."""
    if hook.protocol or not hook.shell:
        return
    carried = [line for lines in hook.scripts.values() for line in lines]
    if sign := _SIGNS.search("\n".join([with_named_files(hook.shell, folder), *carried])):
        word = sign[0].lstrip("\"'")
        yield f'shell: seems to be a Claude Code hook, since it uses {word}; give the Hook "protocol": "claude"'


def with_named_files(command: str, folder: str) -> str:
    """The command, followed by the text of each file that it names. Nothing is run."""
    texts = [command]
    for word in _WORD.findall(command):
        name = _PROJECT.sub(".", re.sub(r"[\"']", "", word)).replace("$HOME", "~")
        path = os.path.join(folder, os.path.expanduser(name))
        if os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, "rb") as file:
                texts.append(file.read(_BYTES_READ).decode(errors="replace"))
    return "\n".join(texts)
