"""What `hookit check` says of the programs and scripts that a Hook runs."""

from pathlib import Path

from tests.cli.kit import FILE, reported, said, warned
from tests.support import hook, write_catalog


def script(path, text, mode=0o755):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode())
    Path(path).chmod(mode)


def test_what_cannot_be_run():
    script("plain.sh", "#!/bin/sh\n", 0o644)
    script("windows.sh", "#!/bin/sh\r\ntrue\r\n")
    script("marked.sh", "\ufeff#!/bin/sh\n")
    script("foreign.sh", "#!/usr/bin/env no-such-shell\n")
    Path("folder").mkdir()
    problems = {
        "./absent.sh": "is missing",
        'ls | "$PI_CWD/absent.sh"': "is missing",
        "cd /; ~/absent.sh": "is missing",
        "sh absent.sh": "is missing",
        ". ./absent.sh": "is missing",
        "./folder": "is not a file",
        "exec ./plain.sh": "is not executable",
        "./windows.sh": "CRLF",
        "sh windows.sh": "CRLF",
        "./marked.sh": "byte-order mark",
        "./foreign.sh": '"no-such-shell"',
        "! no-such-program": "is not on PATH",
        'test -z "$(no-such-program)"': "is not on PATH",
        "env no-such-program; echo no-such-program": "is not on PATH",
        "command -v ls && no-such-program": "is not on PATH",
    }
    hooks = [(hook(command), words) for command, words in problems.items()]
    assert warned("cannot-run", [*hooks, (hook(when="no-such-program"), "when: ")]) == []


def test_a_script_is_not_excused_by_being_named_twice():
    hooks = [(hook("sh absent.sh a && sh absent.sh b"), "is missing"), (hook("./x.sh; echo ./x.sh"), "is missing")]
    assert warned("cannot-run", hooks) == []


def test_a_project_files_scripts_are_looked_for_in_its_project():
    script("scripts/here.sh", "true\n")
    script("src/below.sh", "true\n")
    write_catalog(FILE, a=hook("scripts/here.sh"), b=hook("./below.sh"))
    said("trust", "--yes")
    (finding,) = reported("check", "--cwd", "src")["findings"]
    assert '"./below.sh" is missing' in finding["message"]


def test_a_shared_hook_cannot_count_on_a_script_of_its_repository(repository):
    repo = repository("acme/policies")
    script(repo.path / "scan.sh", "true\n")
    repo.publish(a=hook("./scan.sh"))
    assert 'list it in "scripts"' in said("check", "--source", "acme/policies=.", "--strict", cwd=repo.path, status=1)
