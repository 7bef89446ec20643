"""`hookit enable` and `disable`, and what holds for every edit."""

import json

import pytest

from hookit_actors import ProjectFile
from tests.catalog.kit import refuses, starter, write_json
from tests.cli.kit import FILE, bash, in_force, lines, said, stored
from tests.support import hook, write_catalog


def approved(**entries):
    write_catalog(FILE, **entries)
    said("trust", "--yes")


def test_the_default_is_set_in_the_file_that_has_the_entry(agent_dir):
    home = write_catalog(agent_dir / "hookit.json", g=hook())
    approved(a=hook(default=False))
    said("enable", "local/a")
    said("disable", "g")
    assert (in_force(), stored(home)["local"]["g"]["default"], list(stored()["local"])) == (["local/a"], False, ["a"])


def test_it_says_when_a_preset_keeps_a_hook_running():
    approved(a=hook(), set={"description": "", "preset": ["local/a"], "default": True})
    assert "still runs: it is enabled by local/set" in said("disable", "a")


def test_it_says_when_a_project_file_keeps_a_global_hook_off(agent_dir, project):
    write_catalog(agent_dir / "hookit.json", a=hook(default=False))
    approved(a=hook(default=False))
    (project / "src").mkdir()
    assert f"local/a stays off: {project / FILE} replaces it" in said("enable", "a", cwd="src")


def test_an_unknown_or_unclear_name_changes_nothing():
    FILE.parent.mkdir()
    FILE.write_text(
        text := json.dumps({"repos": ["x/y"], "local": {"same": hook(), "guard": hook()}, "x/y": {"same": hook()}})
    )
    assert 'did you mean "guard"' in said("disable", "local/same", "gaurd", status=2)
    assert "local/same or x/y/same" in said("disable", "same", status=2)
    assert FILE.read_text() == text
    assert "x/y/same is now off" in said("disable", "x/y", "same")


def test_order_layout_mode_and_link_are_kept(tmp_path):
    entries = {"z": hook("grep é //"), "10": hook(), "2": {"default": True, **hook()}}
    text = json.dumps({"local": entries, "$schema": "s.json"}, indent="\t", ensure_ascii=False).replace("\n", "\r\n")
    real = tmp_path / "real.json"
    real.write_bytes(f"{text}\r\n".encode())
    real.chmod(0o640)
    FILE.parent.mkdir()
    FILE.symlink_to(real)
    said("disable", "z")
    assert real.read_bytes() == f"{text}\r\n".replace('"default": true', '"default": false', 1).encode()
    assert (FILE.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_edited_and_stays_approved(encoding):
    FILE.parent.mkdir()
    FILE.write_text(json.dumps({"local": {"é": hook(default=False)}}, ensure_ascii=False), encoding=encoding)
    said("trust", "--yes")
    said("enable", "é")
    assert (in_force(), ProjectFile().status) == (["local/é"], "approved")


@pytest.mark.parametrize("comment", ["// why\n", "/* why */"])
def test_comments_are_never_lost(comment):
    text = comment + write_catalog(FILE, a=hook()).read_text()
    FILE.write_text(text)
    said("disable", "a")
    assert FILE.read_text() == text.replace('"default": true', '"default": false')
    said("remove", "a", "--yes")
    assert FILE.read_text() == comment + '{"local": {}}'


def test_a_broken_file_is_left_as_it_is():
    text = write_catalog(FILE, a=hook(), b=hook(event="nope")).read_text()
    assert "local/b" in said("disable", "a", status=2)
    assert FILE.read_text() == text


@pytest.mark.parametrize(
    "edit", [["disable", "a"], ["remove", "a", "-y"], ["install", "hookit/starter", "tests-must-pass", "-y"]]
)
@pytest.mark.parametrize("earlier", [[], ["local/a"]], ids=["cloned", "changed"])
@pytest.mark.slow
def test_an_edit_never_approves_someone_elses_change(edit, earlier):
    if earlier:
        approved(a=hook())
    write_catalog(FILE, a=hook(), theirs=hook("touch ran"))
    assert "hookit trust" in said(*edit)
    assert in_force() == earlier


@pytest.mark.parametrize(
    "arguments",
    [
        ("disable", "a", "--config"),
        ("install", "acme/policies", "--from"),
        ("log", "--clear", "--yes", "--file"),
        ("run", "--audit"),
        ("test", "--junit"),
    ],
)
def test_an_empty_value_does_not_stand_for_the_default(arguments):
    approved(a=hook())
    assert f"'{arguments[-1]}': is empty" in said(*arguments, "", status=2)


def test_a_missing_folder_is_named_as_the_cause(project):
    approved(a=hook())
    (project / "a.jsonl").write_text(lines(bash("ls", expect="pass")))
    assert "cannot be written: its folder does not exist" in said("test", "--junit", "no/a.xml", "a.jsonl", status=2)
    assert "error: no/audit: No such file" in said("run", "--audit", "no/audit", "a.jsonl", status=2)


@pytest.mark.slow
def test_starter_hooks_are_switched_by_use_and_exclude():
    said("init")
    original = FILE.read_text()
    said("disable", "no-force-push")
    assert (stored()["exclude"], starter("no-force-push") in in_force()) == ([starter("no-force-push")], False)
    assert "already off" in said("disable", "no-force-push")
    said("enable", "no-force-push")
    assert FILE.read_text() == original
    said("disable", "essentials", "careful", "secrets", "operations")
    said("enable", "no-sudo")
    assert (in_force(), ProjectFile().status) == ([starter("no-sudo")], "approved")
    said("enable", "no-force-push")
    assert sorted(in_force()) == [starter("no-force-push"), starter("no-sudo")]


def test_starter_hooks_are_installed_and_removed_by_use_and_exclude():
    assert "make test" in said("install", "hookit/starter", "careful", "tests-must-pass", input="y\n")
    assert stored() == {"use": [starter("careful"), starter("tests-must-pass")], "local": {}}
    assert list(FILE.parent.iterdir()) == [FILE]
    assert "Nothing to change" in said("update")
    said("remove", "no-sudo", "tests-must-pass")
    assert stored() == {"use": [starter("careful")], "exclude": [starter("no-sudo")], "local": {}}
    said("remove", "careful")
    assert stored() == {"local": {}}


def test_a_hook_with_then_is_on_until_it_is_disabled():
    approved(a=refuses("npm"))
    assert "already on" in said("enable", "a")
    said("disable", "a")
    assert (stored()["local"]["a"]["default"], in_force()) == (False, [])


def test_an_edit_leaves_named_lists_and_overrides_as_they_are():
    document = {
        "lists": {"l": ["npm"]},
        "overrides": {"local/a": {"onFail": "ask"}},
        "local": {"a": refuses({"list": "l"})},
    }
    write_json(FILE, document)
    said("disable", "a")
    assert stored() == document | {"local": {"a": refuses({"list": "l"}, default=False)}}
