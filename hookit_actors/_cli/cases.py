"""Reading test cases: Events with an `expect`."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

import attrs

from hookit_actors import EventError
from hookit_actors._catalog.files import CASES_FOLDER
from hookit_actors._cli.case_folder import Layout, read_layout
from hookit_actors._cli.expectations import Expectation, ExpectationReader
from hookit_actors._cli.lines import BadLine, EventLine, open_events, read_lines
from hookit_actors._cli.render import subject
from hookit_actors._cli.trial import environment
from hookit_actors._model.codec import kind_of
from hookit_actors._model.text import printable

CASES_DIRECTORY = f".pi/{CASES_FOLDER}"


@attrs.frozen
class Case:
    file: str
    name: str
    line: EventLine
    expect: Expectation

    layout: Layout | None
    """What is in the case's own folder, if it asks for one."""


def _case(file: str, line: EventLine | BadLine, expectations: ExpectationReader) -> Case:
    if isinstance(line, BadLine):
        raise EventError(line.message)
    name = line.case.get("name", subject(line.event))
    if not isinstance(name, str):
        raise EventError(f"name: must be a string, not {kind_of(name)}")
    environment(line)  # so that a bad `env` is found before any case runs
    layout = read_layout(line.case)
    if layout and line.session is not None:
        raise EventError("session: a case with files or links has a folder, and so a session, of its own")
    expect = expectations.read(line.case.get("expect"), line.event.name)
    return Case(file, name, line, expect, layout)


def folder_with_cases(cwd: str, project_folders: Sequence[str]) -> str:
    """The nearest of these folders that has a CASES_DIRECTORY, or else `cwd`."""
    folders = (cwd, *reversed(project_folders))
    return next((folder for folder in folders if os.path.exists(os.path.join(folder, CASES_DIRECTORY))), cwd)


def case_files(directory: str) -> list[str]:
    return sorted(map(str, Path(directory).rglob("*.jsonl")))


def _files(path: str) -> list[str]:
    return case_files(path) if os.path.isdir(path) else [path]


def read_cases(paths: Sequence[str], refs: Collection[str]) -> list[Case]:
    """From files, and from the `*.jsonl` under directories. Raises EventError with every bad line.

    `refs` are the Hook References that a case may name.
    """
    expectations = ExpectationReader(refs)
    cases = []
    problems = []
    for file in (file for path in paths for file in _files(path)):
        with open_events(file) as stream:
            for line in read_lines(stream):
                try:
                    cases.append(_case(file, line, expectations))
                except EventError as error:
                    problems.append(printable(f"{file}: line {line.number}: {error}"))
    if problems:
        raise EventError("\n".join(problems))
    if not cases:
        raise EventError(printable(f"there are no cases in {' or '.join(paths)}"))
    return cases
