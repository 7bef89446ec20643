import json
import os

import pytest

from hookit_actors import Catalog, ProjectFile
from hookit_actors._catalog.in_force import load_in_force
from hookit_actors._catalog.managed import BrokenManagedFiles
from tests.support import CALL, catalog, hook, write_catalog


@pytest.fixture(autouse=True)
def system(tmp_path, monkeypatch):
    monkeypatch.setattr("hookit_actors._catalog.managed.SYSTEM_FOLDER", tmp_path / "etc")
    return tmp_path / "etc"


@pytest.fixture
def named(tmp_path, monkeypatch):
    (tmp_path / "named").mkdir()
    monkeypatch.setenv("HOOKIT_MANAGED_DIR", str(tmp_path / "named"))
    return tmp_path / "named"


def shells(catalog):
    return [each.shell for each in catalog.enabled_hooks()]


def test_there_may_be_none(tmp_path):
    assert (dict(Catalog.managed().entries), load_in_force(tmp_path).required) == ({}, None)


def test_files_merge_in_name_order_and_presets_resolve_among_them(system, named):
    write_catalog(system / "20.json", b=hook("b"), set={"description": "", "preset": ["local/c"], "default": True})
    write_catalog(system / "10.json", a=hook("a"))
    write_catalog(named / "00.json", c=hook("c", default=False), d=hook("d", default=False))
    (system / "10.json.bak").write_text("[")
    (system / ".#10.json").symlink_to("an editor's lock")
    assert shells(Catalog.managed()) == ["a", "b", "c"]


def test_the_named_folder_can_only_add(system, named):
    write_catalog(system / "a.json", a=hook("a"), set={"description": "", "preset": ["local/b"], "default": True})
    write_catalog(system / "b.json", b=hook("b", default=False))
    weaker = {"a": hook("true"), "set": {"description": "", "preset": []}}
    (named / "z.json").write_text(json.dumps({"local": weaker, "exclude": ["local/b"]}))
    managed = Catalog.managed()
    assert (shells(managed), len(managed.notices)) == (["a", "b"], 3)


def test_no_other_file_replaces_or_excludes_a_required_hook(tmp_path, system, agent_dir, engine):
    write_catalog(system / "a.json", rule=hook("false"), spare=hook(default=False))
    write_catalog(agent_dir / "hookit.json", rule=hook(), spare=hook("exit 0"))
    write_catalog(tmp_path / ".pi/hookit.json").write_text('{"exclude": ["local/rule"]}')
    ProjectFile(tmp_path).approve()
    in_force = load_in_force(tmp_path)
    assert "local/rule is ignored" in in_force.notices[0]
    assert '"local/rule" still runs' in in_force.notices[1]
    assert shells(in_force.catalog) == ["exit 0"]
    session = engine.session(in_force.catalog, required=in_force.required, enabled=[])
    assert session.evaluate(CALL).native.outcome == "block"


def test_an_engine_does_not_read_them_by_itself(system, engine):
    write_catalog(system / "a.json", rule=hook("false"))
    assert engine.session(catalog()).evaluate(CALL).native.outcome == "pass"


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda folder: (folder / "a.json").write_text(""), "is empty"),
        (lambda folder: write_catalog(folder / "a.json", a=hook(event="x")), "local/a: event"),
        (lambda folder: (folder / "a.json").symlink_to("gone"), "cannot be read"),
        (lambda folder: os.mkfifo(folder / "a.json"), "not a regular file"),
        (lambda folder: folder.rmdir(), "no such folder, yet HOOKIT_MANAGED_DIR names it"),
        (lambda folder: (folder.rmdir(), folder.touch()), "cannot be read"),
    ],
)
def test_what_cannot_be_read_is_never_taken_for_no_hooks(tmp_path, named, spoil, says):
    spoil(named)
    with pytest.raises(BrokenManagedFiles, match=says):
        load_in_force(tmp_path)
