"""A recorded call as a case for `hookit test`."""

import os
import re
from typing import Any

from hookit_actors._catalog.in_force import project_of
from hookit_actors._cli.backtesting.cleaning import CallCleaner
from hookit_actors._cli.backtesting.findings import subject_of
from hookit_actors._cli.backtesting.judge import JudgedCall
from hookit_actors._cli.backtesting.report import SHORT_ID
from hookit_actors._cli.backtesting.rules import Judgement
from hookit_actors._cli.starter_paths import StarterPaths
from hookit_actors._cli.terminal import complain
from hookit_actors.hosts.agents._transcripts.records import is_inside
from hookit_actors.stock._file_text import without_file_text


def case_of(judged: JudgedCall, cleaner: CallCleaner, *, expect: str | None, cwd: str, project: str) -> dict[str, Any]:
    """For `hookit test` in `cwd`. With no `expect`, it expects what the Catalog under test makes of the call."""
    call = judged.call.recorded
    judgement = judged.judgements[0]
    short_id = judged.call.id[:SHORT_ID]
    # A Hook may judge a file's text, so a case keeps that unless the file is one that holds secrets.
    is_secret = _names_a_secret_file(call.input, call.cwd)
    cleaned_input = cleaner.clean(without_file_text(call.tool_name, call.input) if is_secret else call.input)
    if cleaned_input != call.input:
        complain("notice", f"{short_id}: its input was redacted, so Hooks may judge the case otherwise.")
    undecided = [ref for ref, verdict in judgement.by_hook.items() if verdict in ("consult", "unfinished")]
    if undecided and expect is None:
        complain("notice", f"{short_id}: what it expects leaves out {', '.join(undecided)}, which gave no answer here.")

    context = {"host": call.agent}
    # Relative paths keep the case true in another checkout.
    if not is_inside(call.directory, project):
        project = cwd = project_of(call.directory)
    folder = call.cwd
    if is_inside(call.cwd, project):
        folder = os.path.relpath(os.path.realpath(call.cwd), cwd)
        cleaned_input = _with_relative_path(cleaned_input, call.cwd)
    if folder != ".":
        context["cwd"] = cleaner.clean(folder)
    return {
        "expect": expect or _expectation(judgement),
        "event": "tool_call",
        "toolName": call.tool_name,
        "input": cleaned_input,
        "context": context,
    }


def _names_a_secret_file(input: dict[str, Any], folder: str) -> bool:
    paths = StarterPaths(folder)
    words = re.findall(r"[\w./-]+", subject_of(input))
    return any(paths.is_secret_file(os.path.join(folder, word)) for word in words)


def _with_relative_path(input: dict[str, Any], folder: str) -> dict[str, Any]:
    path = input.get("path")
    if isinstance(path, str) and path.startswith(f"{folder}/"):
        return {**input, "path": f".{path.removeprefix(folder)}"}
    return input


def _expectation(judgement: Judgement) -> str:
    """To a case, a failure under `log` is a warning too."""
    return {"log": "warn", "consult": "pass"}.get(judgement.verdict, judgement.verdict)
