"""Shared Hooks that bring their scripts, from the repository to the running command."""

import json
import re
from pathlib import Path

import pytest

from tests.cli.kit import FILE, bash, findings, lines, said, stored
from tests.support import ROOT, hook

ACME = "acme/policies"
SCAN = "#!/bin/sh\ncase $PI_TOOL_INPUT in *KEY*) exit 1;; esac\n"


def judge(command, status):
    return said("run", input=lines(bash(command)), status=status)


@pytest.fixture
def acme(repository):
    """The manual's example."""
    repo = repository(ACME)
    example = re.search(r"```json\n(.*?)```", (ROOT / "docs/sharing.md").read_text(), re.DOTALL)[1]
    (repo.path / "hooks").mkdir()
    (repo.path / "hooks/scan.sh").write_text(SCAN)
    repo.publish("secrets.json", **json.loads(example))
    return repo


def test_a_script_is_shown_and_not_run_or_written_at_install(acme, tmp_path):
    (acme.path / "hooks/scan.sh").write_text(f"touch {tmp_path}/ran # \x1b[2K\n")
    acme.commit()
    assert f"| touch {tmp_path}/ran # \\x1b[2K" in said("install", ACME, "no-keys", input="y\n")
    assert not (tmp_path / "ran").exists()
    assert sorted(path.name for path in Path().rglob("*")) == [".pi", "hookit-sources.json", "hookit.json"]


@pytest.mark.slow
def test_it_stays_as_installed_until_update_shows_the_difference(acme):
    said("install", ACME, "no-keys", "--yes")
    (acme.path / "hooks/scan.sh").write_text(SCAN.replace("KEY", "TOKEN"))
    acme.commit()
    judge("echo KEY", 1)
    judge("echo TOKEN", 0)
    shown = said("update", "--yes")
    assert "\n-   | case $PI_TOOL_INPUT in *KEY*" in shown
    assert "\n+   | case $PI_TOOL_INPUT in *TOKEN*" in shown
    judge("echo TOKEN", 1)


@pytest.mark.slow
def test_an_edit_to_an_installed_script_is_noticed_and_changes_nothing_until_approved(acme):
    said("install", ACME, "no-keys", "--yes")
    FILE.write_text(FILE.read_text().replace("exit 1", "exit 0"))
    assert "has changed" in judge("echo KEY", 1)
    assert "| case $PI_TOOL_INPUT in *KEY*) exit 0" in said("trust", "--yes")
    judge("echo KEY", 0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_script_saved_on_windows_installs_like_a_clean_one(acme, encoding):
    (acme.path / "hooks/scan.sh").write_bytes(SCAN.replace("\n", "\r\n").encode(encoding))
    acme.commit()
    said("install", ACME, "no-keys", "--yes")
    assert stored()[ACME]["no-keys"]["scripts"] == {"scan.sh": SCAN.splitlines()}


def test_a_script_that_is_not_plain_text_in_the_folder_is_refused(acme, tmp_path):
    (tmp_path / "private").write_text("hunter2")
    (acme.path / "outside.sh").write_text(SCAN)
    (acme.path / "hooks/link.sh").symlink_to(tmp_path / "private")
    (acme.path / "hooks/out").symlink_to(tmp_path)
    (acme.path / "hooks/binary").write_bytes(b"\x7fELF\2\1\1\0")
    (acme.path / "hooks/large.sh").write_text("'" * 30_000)
    paths = ["../outside.sh", str(tmp_path / "private"), "link.sh", "out/private", "binary", "large.sh", "absent", 1]
    entries = {f"h{number}": hook(scripts=[path]) for number, path in enumerate(paths)}
    acme.publish(**entries, inline=hook(scripts={"../x": ["true"]}))
    for text in (said("install", ACME), said("check", "--source", f"{ACME}={acme.path}", status=2)):
        assert [name for name in [*entries, "inline"] if f"{ACME}/{name}: scripts" not in text] == []
        assert "hunter2" not in text


def test_an_author_tries_it_in_place(acme):
    source = ("--source", f"{ACME}={acme.path}")
    Path("cases.jsonl").write_text(lines(bash("echo KEY", expect="block"), bash("ls", expect="pass")))
    said("check", *source, "--strict")
    said("test", *source, "cases.jsonl")


def test_check_finds_a_script_that_the_hook_does_not_carry():
    (finding,) = findings(a=hook('sh "$HOOKIT_SCRIPTS/scam.sh"', scripts={"scan.sh": ["true"]}))
    assert 'is not among the Hook\'s "scripts"; did you mean "scan.sh"' in finding
