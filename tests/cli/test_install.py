"""`hookit install`, `update` and `remove`, with real git repositories."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.cli.kit import FILE, in_force, reported, said, stored
from tests.support import hook

ACME = "acme/policies"


def preset(*members):
    return {"description": "a set", "preset": list(members)}


def snapshot(*roots):
    return {path: path.read_bytes() for root in roots for path in root.rglob("*") if path.is_file()}


@pytest.fixture
def acme(repository):
    repo = repository(ACME)
    repo.publish(a=hook("echo one"), b=hook("echo two", default=False))
    return repo


def test_without_a_name_it_lists_and_writes_nothing(acme):
    acme.publish("deep/er/more.json", c=hook(), broken=hook(event="nope"))
    offer = reported("install", ACME)
    assert [entry["ref"] for entry in offer["entries"]] == [f"{ACME}/{name}" for name in "abc"]
    assert "broken" in offer["problems"][0]
    assert not FILE.parent.exists()


def test_the_list_ends_with_a_command_for_the_same_repository(acme):
    listed = said("install", "my/mirror", "--from", acme.path.as_uri())
    assert f"To install: hookit install my/mirror NAME... --from {acme.path.as_uri()}" in listed


def test_it_shows_the_commands_and_asks(acme):
    for answer in ("n\n", ""):
        assert "echo one" in said("install", ACME, "a", input=answer, status=1)
        assert not FILE.exists()
    said("install", ACME, "a", input="y\n")
    assert stored() == {"repos": [ACME], "local": {}, ACME: {"a": hook("echo one")}}
    assert in_force() == [f"{ACME}/a"]
    assert f"hookit enable {ACME}/b" in said("install", ACME, "b", "--yes")


def test_into_the_global_file(acme, agent_dir):
    said("install", ACME, "a", "--global", "--yes")
    assert list(stored(agent_dir / "hookit.json")[ACME]) == ["a"]
    assert (in_force(), FILE.exists()) == ([f"{ACME}/a"], False)


def test_a_preset_brings_its_members_from_other_repositories_too(acme, repository):
    repository("other/rules").publish(c=hook(), unwanted=hook())
    acme.publish("sets.json", set=preset(f"{ACME}/b", "other/rules/c", "other/rules/gone"))
    assert "other/rules/gone, which is not on offer" in said("install", ACME, "set", "--yes")
    assert stored()["repos"] == [ACME, "other/rules"]
    said("enable", "set")
    assert in_force() == [f"{ACME}/b", "other/rules/c"]


@pytest.mark.parametrize("pin", ["tag", "commit"])
def test_the_url_and_the_ref_are_remembered(acme, pin):
    acme.git("tag", "v1")
    ref = "v1" if pin == "tag" else acme.git("rev-parse", "HEAD")
    acme.publish(a=hook("echo newer"))
    said("install", "my/mirror", "a", "--from", acme.path.as_uri(), "--ref", ref, "--yes")
    assert "Nothing to change" in said("update")
    assert stored()["my/mirror"]["a"]["shell"] == "echo one"
    said("update", "--ref", "HEAD", "--yes")
    assert stored()["my/mirror"]["a"]["shell"] == "echo newer"


def test_update_shows_what_changed_or_vanished_and_keeps_the_default(acme):
    said("install", ACME, "a", "b", "--yes")
    said("disable", "a")
    acme.publish(a=hook("echo newer"))
    text = said("update", input="n\n", status=1)
    for words in ("- shell:       echo one", "+ shell:       echo newer", f"{ACME}/b has vanished upstream"):
        assert words in text
    assert stored()[ACME]["a"]["shell"] == "echo one"
    said("update", "--yes")
    assert stored()[ACME] == {"a": hook("echo newer", default=False), "b": hook("echo two", default=False)}


def test_ones_own_edits_survive_an_update_and_are_not_removed_unasked(acme):
    said("install", ACME, "a", "--yes")
    FILE.write_text(FILE.read_text().replace("echo one", "echo mine"))
    acme.publish(a=hook("echo newer"))
    assert "your edits are kept" in said("update", "--yes")
    assert "echo mine" in said("remove", "a", status=1)
    assert stored()[ACME]["a"]["shell"] == "echo mine"


def test_remove(acme):
    said("install", ACME, "a", "b", "--yes")
    said("remove", f"{ACME}/a")
    assert (list(stored()[ACME]), in_force()) == (["b"], [])
    assert "is not in" in said("remove", "a", status=2)
    said("remove", ACME)
    assert stored() == {"repos": [], "local": {}}
    assert [path.name for path in FILE.parent.iterdir()] == ["hookit.json"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["acme/missing", "a"], "cannot be fetched"),
        ([ACME, "b", "--ref", "nope"], "cannot be fetched"),
        ([ACME, "b", "--ref", "--upload-pack=touch ran"], "not a branch"),
        ([ACME, "b", "--from", "--upload-pack=touch ran"], "cannot be fetched"),
        ([ACME, "b", "brokn"], 'offers no "brokn"'),
        ([ACME, "b", "broken"], "event"),
        ([ACME, "far"], "acme/missing: cannot be fetched"),
        ([ACME, "nested"], "Presets do not nest"),
    ],
)
def test_a_failure_changes_nothing(acme, project, agent_dir, arguments, cause):
    said("install", ACME, "a", "--yes")
    sets = {"far": preset("acme/missing/x"), "near": preset(), "nested": preset(f"{ACME}/near")}
    acme.publish("more.json", broken=hook(event="nope"), **sets)
    before = snapshot(project, agent_dir)
    assert cause in said("install", *arguments, "--yes", status=2)
    assert snapshot(project, agent_dir) == before


def test_nothing_from_the_repository_is_run_or_followed(acme, tmp_path):
    ran, private = tmp_path / "ran", tmp_path / "private.json"
    private.write_text(json.dumps({"leak": hook()}))
    (acme.path / "hooks/link.json").symlink_to(private)
    acme.publish("more.json", c=hook(f"touch {ran}", when=f"touch {ran}"))
    assert "leak" not in said("install", ACME)
    said("install", ACME, "c", "--yes")
    assert not ran.exists()


def test_eight_installs_at_once_keep_all_eight(acme):
    names = [f"hook{number}" for number in range(8)]
    acme.publish(**dict.fromkeys(names, hook()))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: said("install", ACME, name, "--yes"), names))
    assert sorted(in_force()) == [f"{ACME}/{name}" for name in names]
    assert sorted(stored(Path(".pi/hookit-sources.json"))["sources"][ACME]["entries"]) == names


def test_comments_and_layout_are_kept(acme):
    FILE.parent.mkdir()
    FILE.write_text('// mine\n{\n\t"local": {}, // none yet\n}\n')
    said("install", ACME, "a", "--yes")
    start = f'// mine\n{{\n\t"repos": [\n\t\t"{ACME}"\n\t],\n\t"local": {{}}, // none yet\n\t"{ACME}": {{\n'
    assert FILE.read_text().startswith(start)
    said("trust", "--yes")
    assert in_force() == [f"{ACME}/a"]


def test_the_members_of_a_named_list_are_written_out(acme):
    rule = {"description": "No", "match": {"runs": [{"list": "tools"}, "c"]}, "then": "block"}
    acme.publish("more.json", lists={"tools": ["a", "b"]}, rule=rule)
    said("install", ACME, "rule", "--yes")
    assert stored()[ACME]["rule"] == {**rule, "match": {"runs": ["a", "b", "c"]}}
    assert "Nothing to change" in said("update")


def test_a_hook_that_is_off_stays_off_when_it_is_rewritten_with_then(acme):
    acme.publish(a={"description": "No", "event": "tool_call", "shell": "false"})
    said("install", ACME, "a", "--yes")
    acme.publish(a={"description": "No", "match": {"runs": "x"}, "then": "block"})
    said("update", "--yes")
    assert (stored()[ACME]["a"]["then"], in_force()) == ("block", [])


def test_a_password_in_the_url_is_neither_stored_nor_shown(acme, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://me:hunter2@git.invalid/")
    text = said("install", ACME, "a", "--from", f"https://me:hunter2@git.invalid/{ACME}.git", "--yes")
    assert "hunter2" not in text + Path(".pi/hookit-sources.json").read_text()


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_a_short_commit_id_is_found_on_any_branch_and_remembered_in_full(repository, object_format):
    repo = repository(ACME, f"--object-format={object_format}")
    repo.publish(a=hook("echo one"))
    repo.git("checkout", "--quiet", "-b", "side")
    commit = repo.publish(a=hook("echo side"))
    repo.publish(a=hook("echo later"))
    repo.git("checkout", "--quiet", "-")
    assert "echo one" in said("install", ACME, "a", "--yes")
    said("update", "--ref", commit[:8], "--yes")
    assert stored()[ACME]["a"]["shell"] == "echo side"
    assert stored(Path(".pi/hookit-sources.json"))["sources"][ACME]["ref"] == commit
    assert "Nothing to change" in said("update")
    assert "no single commit" in said("update", "--ref", "0000000", status=2)


def test_a_repository_in_the_older_layout_is_told_what_to_rename(acme):
    acme.git("mv", "hooks", "rules")
    acme.commit()
    assert "rename rules/ to hooks/" in said("install", ACME, status=2)
    assert "rename rules/ to hooks/" in said("check", "--source", f"{ACME}={acme.path}", status=2)


@pytest.mark.parametrize("words", [[], ["set"]])
def test_update_brings_gained_members_and_tells_once_of_one_that_goes_off(acme, words):
    members = {name: hook(default=False) for name in ("kept", "dropped", "removed", "gained")}
    members["own"] = hook()
    acme.publish(**members, set=preset(*(f"{ACME}/{name}" for name in ("kept", "dropped", "removed", "own"))))
    said("install", ACME, "set", "--yes")
    said("enable", "set")
    said("remove", "removed")
    members["kept"] = hook("echo newer", default=False)
    acme.publish(**members, set=preset(*(f"{ACME}/{name}" for name in ("kept", "removed", "gained"))))
    text = said("update", *words, "--yes")
    assert f"no longer lists {ACME}/dropped, which stays installed but goes off" in text
    assert text.count("goes off") == 1
    assert sorted(in_force()) == [f"{ACME}/{name}" for name in ("gained", "kept", "own")]
    assert stored()[ACME]["kept"]["shell"] == "echo newer"
    assert "goes off" not in said("update")


def test_installing_a_preset_again_brings_back_a_removed_member(acme):
    acme.publish("sets.json", set=preset(f"{ACME}/a"))
    said("install", ACME, "set", "--yes")
    said("remove", "a")
    said("install", ACME, "set", "--yes")
    assert in_force() == [f"{ACME}/a"]


def test_update_points_to_the_global_file(acme):
    said("install", ACME, "a", "--global", "--yes")
    assert "hookit update --global" in said("update", status=2)
    said("install", ACME, "b", "--yes")
    assert "hookit update --global" in said("update")
    assert "--global" not in said("update", "--global")


def test_update_check_changes_nothing_and_fails_if_something_is_out_of_date(acme, project, agent_dir):
    said("install", ACME, "a", "--yes")
    FILE.write_text("// ours\n" + FILE.read_text())
    before = snapshot(project, agent_dir)
    assert "Nothing to change" in said("update", "--check", "--ref", "HEAD")
    acme.publish(a=hook("echo newer"))
    assert "+ shell:       echo newer" in said("update", "--check", "--yes", status=1)
    assert snapshot(project, agent_dir) == before
