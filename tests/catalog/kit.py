import subprocess

from hookit_actors import ProjectFile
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
