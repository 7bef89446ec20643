"""Claude Code's tools."""

from hookit_actors._model.claude_names import EDIT_FIELDS, PATH_FIELD
from hookit_actors.hosts._core.renaming import to_hook_names, to_own_names
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.tools import Part, Tool, one_for_each, texts_in

_SPACE = " \t\n\v\f\r\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)  # JavaScript's


def _search(arguments: Json) -> list[Json]:
    """It trims `path`, and splits `glob` at spaces and at the commas that are outside braces."""
    (trimmed,) = one_for_each(arguments, "path", (path.strip(_SPACE) for path in texts_in(arguments.get("path"))))
    return one_for_each(trimmed, "glob", (each for glob in texts_in(arguments.get("glob")) for each in _globs(glob)))


def _globs(text: str) -> list[str]:
    globs = [""]
    depth = 0
    for character in text:
        depth = max(0, depth + (character == "{") - (character == "}"))
        if character in _SPACE or (character == "," and not depth):
            globs.append("")
            depth = 0
        else:
            globs[-1] += character
    return list(filter(None, globs))


def _watch(arguments: Json) -> list[Json]:
    """It watches a command, or else a WebSocket."""
    socket = arguments.get("ws")
    return one_for_each(arguments, "url", texts_in(socket.get("url")) if isinstance(socket, dict) else ())


def _edits(arguments: Json) -> list[Json]:
    return [{**arguments, "edits": [to_hook_names(edit, EDIT_FIELDS) for edit in arguments["edits"]]}]


class _MultiEdit(Tool):
    def rewritten(self, arguments: Json, new_input: Json) -> Json | None:
        edits = new_input.get("edits")
        if not (isinstance(edits, list) and all(isinstance(edit, dict) for edit in edits)):
            return None
        new = to_own_names(new_input, self.fields) | {"edits": [to_own_names(edit, EDIT_FIELDS) for edit in edits]}
        return new if "file_path" in new and self.parts(new) == [Part(self.name, new_input)] else None


TOOLS = {
    "Bash": Tool("bash"),
    "PowerShell": Tool("bash"),
    "Monitor": Tool("bash", needs_subject=False, readings=_watch),
    "Read": Tool("read", PATH_FIELD),
    "Write": Tool("write", PATH_FIELD),
    "Edit": Tool("edit", {**PATH_FIELD, **EDIT_FIELDS}),
    "MultiEdit": _MultiEdit("edit", PATH_FIELD, readings=_edits),
    "NotebookEdit": Tool("edit", {"notebook_path": "path", "new_source": "newText"}),
    "Grep": Tool("grep", readings=_search),
    "Glob": Tool("find"),
}

FILE_FIELDS = {
    "Artifact": {"file_paths": "read", "out_dir": "write"},
    "LSP": {"filePath": "read"},
    "Projects": {"local_path": "read"},
    "SendUserFile": {"files": "read"},
    "Workflow": {"scriptPath": "read"},
}
"""Fields of other tools that name local files, and what is done to those. `match` finds `path` and `file_path`."""

OTHER_TOOLS = (
    *FILE_FIELDS,
    "Agent",
    "AskUserQuestion",
    "CronCreate",
    "CronDelete",
    "CronList",
    "EnterPlanMode",
    "EnterWorktree",
    "ExitPlanMode",
    "ExitWorktree",
    "ListAgents",
    "ListMcpResourcesTool",
    "PushNotification",
    "ReadMcpResourceTool",
    "RemoteTrigger",
    "ReportFindings",
    "ScheduleWakeup",
    "SendMessage",
    "Skill",
    "Task",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskStop",
    "TaskUpdate",
    "TodoWrite",
    "ToolSearch",
    "WebFetch",
    "WebSearch",
)
