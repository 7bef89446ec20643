"""`hookit update` on the files that `hookit init` wrote in 0.1 and 0.2."""

import json
import shutil

import pytest

from hookit_actors import Catalog, ProjectFile
from hookit_actors._catalog import starters
from tests.catalog.kit import starter, write_json
from tests.cli.kit import FILE, in_force, said, stored
from tests.support import ROOT

ESSENTIALS = starter("essentials")
CASES = FILE.with_name("hookit-tests")


@pytest.fixture(params=["0.1", "0.2"], autouse=True)
def old_project(request, tmp_path, monkeypatch):
    shutil.copytree(ROOT / f"tests/formats/init-{request.param}", tmp_path / ".pi")
    monkeypatch.chdir(tmp_path)
    ProjectFile().approve()


def change(edit):
    document = stored()
    edit(document["hookit/starter"])
    FILE.write_text(json.dumps(document, indent=2))
    ProjectFile().approve()


def test_the_file_keeps_its_own_hooks_until_it_is_updated_and_then_shrinks():
    assert Catalog.discover().entries[starter("no-force-push")].then is None
    said("update", "--check", status=1)
    assert "no-force-push.jsonl" in said("update", input="y\n")
    assert (stored(), list(FILE.parent.iterdir())) == ({"use": [ESSENTIALS], "local": {}}, [FILE])
    assert (in_force(), ProjectFile().status) == (list(starters.members_of(ESSENTIALS)), "approved")
    assert "Nothing to change" in said("update", "--check")


def test_it_needs_no_receipts_and_takes_converted_line_ends():
    FILE.with_name("hookit-sources.json").unlink()
    for path in (FILE, *CASES.iterdir()):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    said("update", "--yes")
    assert (stored(), CASES.exists()) == ({"use": [ESSENTIALS], "local": {}}, False)


def test_what_was_edited_is_kept():
    change(lambda entries: entries["no-force-push"].update(description="Ours"))
    with (CASES / "no-system-writes.jsonl").open("a") as cases:
        cases.write('{"event": "agent_end", "expect": "pass"}\n')
    FILE.write_text("// our policy\n" + FILE.read_text())
    ProjectFile().approve()
    assert "your edits are kept" in said("update", "--yes")
    assert FILE.read_text().startswith("// our policy\n")
    assert Catalog.discover().entries[starter("no-force-push")].description == "Ours"
    assert sorted(path.stem for path in CASES.iterdir()) == ["no-force-push", "no-system-writes"]


def test_what_was_off_stays_off():
    change(lambda entries: entries["no-force-push"].update(default=False))
    change(lambda entries: entries["stay-in-project"].update(default=False, description="Ours"))
    change(lambda entries: entries.pop("no-env-files"))
    said("update", "--yes")
    off = set(starters.members_of(ESSENTIALS)) - set(in_force())
    assert off == set(stored()["exclude"]) == set(map(starter, ["no-force-push", "stay-in-project", "no-env-files"]))


def test_without_their_preset_the_hooks_are_used_one_by_one(agent_dir):
    write_json(agent_dir / "hookit.json", {"use": [starter("no-force-push")]})
    change(lambda entries: entries.pop("essentials"))
    change(lambda entries: entries["no-force-push"].update(default=False))
    before = in_force()
    said("update", "--yes")
    assert in_force() == stored()["use"] == before


def test_one_hook_can_be_updated_alone():
    said("update", "no-force-push", "--yes")
    assert stored()["use"] == [starter("no-force-push")]
    assert "no-env-files" in stored()["hookit/starter"]


def test_doctor_says_when_it_is_due():
    assert "`hookit update`" in said("doctor", "claude", status=1)
    said("update", "--yes")
    assert "hookit update" not in said("doctor", "claude", status=1)
