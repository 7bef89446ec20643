import json
import stat

import pytest

from hookit_actors._engine.registry import ACTORS
from tests.cli.kit import reported, said
from tests.support import install_example_plugin


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return install_example_plugin(tmp_path)


def listed(kind):
    return {each["name"]: each for each in reported("actors")[kind]}


def test_stock_and_installed_ones_are_listed_with_their_options(plugin):
    actors = listed("actors")
    assert list(actors) == [*ACTORS.stock, "needs-ticket"]
    assert list(actors["budget"]["options"]) == ["max", "per", "window"]
    assert actors["needs-ticket"]["package"] == "acme-hooks 1.0"
    assert listed("observers")["refusals"] == {
        "name": "refusals",
        "package": "acme-hooks 1.0",
        "summary": "Notes which Hooks stopped which agent, in a file that a log shipper can follow.",
        "options": {"path": 'by default "~/refusals.jsonl"'},
        "enabled": False,
    }
    assert "variable  the variable that holds it" in said("actors")


def test_a_broken_or_removed_plugin_is_listed_with_the_cause(plugin):
    said("actors", "enable", "refusals")
    plugin.write_text("raise RuntimeError('\\x1b[2Jbad')")
    assert "cannot be imported from acme_hooks:NeedsTicket: \\x1b[2Jbad" in said("actors")

    (plugin.parent / "acme_hooks-1.0.dist-info/entry_points.txt").unlink()
    assert listed("observers")["refusals"] == {"name": "refusals", "problem": "it is not installed", "enabled": True}
    said("actors", "disable", "refusals")
    assert "refusals" not in listed("observers")


def test_enabling_stores_the_options_privately_and_keeps_the_others(plugin, agent_dir):
    said("actors", "enable", "refusals")
    said("actors", "enable", "audit", "--with", '{"path": "~/private-name"}')
    file = agent_dir / "hookit-observers.json"
    assert json.loads(file.read_text())["observers"] == {"refusals": {}, "audit": {"path": "~/private-name"}}
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "private-name" not in said("actors")

    said("actors", "disable", "audit")
    assert {name: each["enabled"] for name, each in listed("observers").items()} == {"audit": False, "refusals": True}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["enable", "audt"], 'did you mean "audit"'),
        (["enable", "audit"], "'path'"),
        (["enable", "audit", "--with", "path=x"], "is not JSON"),
        (["enable", "audit", "--with", "[]"], "must be an object"),
        (["enable", "audit", "--with", '{"path": "audit.jsonl"}'], "must start with / or ~"),
        (["enable", "audit", "--with", '{"path": "~/a", "payloads": "false"}'], "true or false"),
        (["enable", "audit", "--with", '{"path": "~/gone/a"}'], "No such file"),
        (["disable", "audit"], 'no Observer named "audit" is enabled'),
    ],
)
@pytest.mark.slow
def test_a_mistake_is_named_and_enables_nothing(arguments, words, agent_dir):
    assert words in said("actors", *arguments, status=2)
    assert not (agent_dir / "hookit-observers.json").exists()


@pytest.mark.parametrize("text", ["{", "[]", '{"version": 2, "observers": {}}', '{"version": 1, "observers": ["a"]}'])
def test_a_broken_file_is_named_and_not_overwritten(text, agent_dir):
    agent_dir.mkdir(parents=True)
    (agent_dir / "hookit-observers.json").write_text(text)
    assert "hookit-observers.json" in said("actors", "enable", "audit", "--with", '{"path": "~/a"}', status=2)
    assert (agent_dir / "hookit-observers.json").read_text() == text
