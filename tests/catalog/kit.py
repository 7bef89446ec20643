import json
import subprocess

import pytest

from hookit_actors import Catalog, CatalogError, ProjectFile, ToolCall
from tests.support import write_catalog


def approve(folder, **entries):
    """Write a folder's project file, and approve it."""
    file = write_catalog(folder / ".pi/hookit.json", **entries)
    ProjectFile(folder).approve()
    return file


def git(folder, *arguments):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *author, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def link_worktree(main, linked):
    """Commit all that `main` holds, and check it out at `linked` too."""
    git(main, "init")
    git(main, "add", "--all")
    git(main, "commit", "--allow-empty", "--message", "start")
    git(main, "worktree", "add", "--detach", linked)
    return linked


def write_json(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path


def starter(name):
    return f"hookit/starter/{name}"


def refuses(program, **more):
    return {"description": f"No {program}", "match": {"runs": program}, "then": "block", **more}


def bash(command):
    return ToolCall("bash", {"command": command})


def problems(document):
    """Why the document is refused."""
    with pytest.raises(CatalogError) as caught:
        Catalog.from_dict(document)
    return str(caught.value)
