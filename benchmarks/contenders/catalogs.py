"""Putting a Job's Hooks in force, in a way that every release understands."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks import project
from benchmarks.job import Job, Json


def document(hooks: Sequence[Json]) -> Json:
    common = {"description": "", "event": "tool_call", "default": True}
    return {"local": {f"hook{number}": common | hook for number, hook in enumerate(hooks)}}


def hookit(*arguments: str) -> str:
    """Run a command of the release under test, and return what it prints."""
    if Path.cwd() != Path.home() / project.FOLDER:
        raise SystemExit("A contender writes settings, so it runs only in the home that the referee makes for it.")
    command = [sys.executable, "-m", "hookit_actors", *arguments]
    return subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True)


def write_files(job: Job) -> None:
    """The default Hooks go in the project's file, and the Job's own in the global one."""
    if job.default_hooks:
        hookit("install", "hookit/starter", "essentials", "careful", "secrets", "operations", "--yes")
    if job.hooks:
        global_file = Path("..", ".pi", "agent", "hookit.json")
        global_file.parent.mkdir(parents=True, exist_ok=True)
        global_file.write_text(json.dumps(document(job.hooks)))
