import pickle

import pytest

from hookit_actors import Catalog, ProjectFile, ToolCall, ToolResult
from hookit_actors._catalog.in_force import load_in_force
from tests.catalog.kit import bash, git, problems, refuses, starter, write_json
from tests.support import hook

SECRETS = starter("secrets")
DEVELOPMENT = {SECRETS: {"except": ["web/.env.development"]}}


@pytest.fixture
def steps(engine, tmp_path):
    def steps(document, *calls):
        session = engine.session(Catalog.from_dict(document), cwd=tmp_path)
        return [session.evaluate(call).plan(can_ask=True).step for call in calls]

    return steps


def test_except_hides_just_those_paths(steps):
    calls = [
        ToolCall("read", {"path": "web/.env.development"}),
        bash("cd web && cat .env.development"),
        bash("cat web/.env.development web/.env"),
        bash("cat .env.development"),
    ]
    assert steps({"use": [SECRETS], "overrides": DEVELOPMENT}, *calls) == ["proceed"] * 2 + ["refuse"] * 2


def test_except_takes_a_named_list(steps):
    document = {"use": [SECRETS], "lists": {"ok": ["*.env", "!prod.env"]}}
    document["overrides"] = {SECRETS: {"except": {"list": "ok"}}}
    assert steps(document, bash("cat dev.env"), bash("cat prod.env")) == ["proceed", "refuse"]


def test_a_presets_on_fail_goes_to_the_members_that_can_take_it(engine, steps):
    overrides = {starter("no-key-files"): {"onFail": "enforce"}, SECRETS: {"onFail": "ask"}}
    document = {"use": [SECRETS], "overrides": overrides}
    assert steps(document, bash("cat .env"), ToolCall("read", {"path": "id_rsa"})) == ["ask", "refuse"]
    outcome = engine.session(Catalog.from_dict(document)).evaluate(ToolResult("read", {}, "ghp_" + "x" * 36))
    assert outcome.plan().result.content[0]["text"] == "[redacted]"


def test_they_are_part_of_the_catalogs_identity():
    plain = {"use": [SECRETS], "local": {"a": hook("false")}}
    changes = [{}, {"overrides": DEVELOPMENT}, {"overrides": {"local/a": {"onFail": "log"}}}, {"roots": ["../lib"]}]
    catalogs = [Catalog.from_dict(plain | change) for change in changes]
    assert len(set(catalogs)) == len(changes)
    for catalog in catalogs:
        for copy in (Catalog.from_dict(catalog.to_dict()), pickle.loads(pickle.dumps(catalog))):
            assert (copy, copy.enabled_hooks()) == (catalog, catalog.enabled_hooks())


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ({}, "changes nothing"),
        ("ask", "must be an object"),
        ({"onFail": "block"}, 'write "enforce"'),
        ({"onFail": "ask"}, "tool_call Hooks only"),
        ({"expect": ["a"]}, 'did you mean "except"'),
        ({"except": ["!a"]}, "selects none"),
        ({"except": {"list": "nope"}}, '"nope" is not in'),
    ],
)
def test_what_is_refused(override, words):
    assert words in problems({"local": {"a": hook(event="agent_end")}, "overrides": {"local/a": override}})


def test_one_that_can_have_no_effect_gives_a_notice():
    overrides = {"local/npn": {"onFail": "log"}, "local/npm": {"except": "a"}}
    notices = Catalog.from_dict({"local": {"npm": refuses("npm")}, "overrides": overrides}).notices
    assert ('did you mean "local/npm"' in notices[0], "does nothing" in notices[1]) == (True, True)


def test_they_do_not_reach_a_later_file(tmp_path):
    first = write_json(tmp_path / "a.json", {"local": {"a": refuses("x")}, "overrides": {"local/a": {"onFail": "log"}}})
    second = write_json(tmp_path / "b.json", {"local": {"a": refuses("x")}})
    assert [Catalog.load(*files).entries["local/a"].then for files in ([first], [first, second])] == ["log", "block"]


def test_its_paths_start_at_the_folder_of_the_file_that_says_so(engine, tmp_path, agent_dir):
    write_json(agent_dir / "hookit.json", {"use": [SECRETS]})
    api = tmp_path / "a[p]i"
    write_json(api / ".pi/hookit.json", {"overrides": DEVELOPMENT})
    git(tmp_path, "init")
    ProjectFile(api).approve()
    in_force = load_in_force(api)
    session = engine.session(in_force.catalog, cwd=api, project=in_force.project)
    commands = ["cat web/.env.development", "cat ../web/.env.development"]
    assert [session.evaluate(bash(command)).passed for command in commands] == [True, False]


def test_nothing_weakens_a_required_hook(engine, tmp_path, agent_dir, monkeypatch):
    weakening = {"use": [SECRETS], "overrides": {SECRETS: {"onFail": "log", "except": "/**"}}, "roots": ["/opt"]}
    write_json(tmp_path / "managed/a.json", weakening | {"use": [SECRETS, starter("no-system-writes")]})
    write_json(agent_dir / "hookit.json", weakening)
    monkeypatch.setenv("HOOKIT_MANAGED_DIR", str(tmp_path / "managed"))
    in_force = load_in_force(tmp_path)
    session = engine.session(in_force.catalog, required=in_force.required, cwd=tmp_path)
    assert [session.evaluate(bash(command)).passed for command in ("cat .env", "touch /opt/a")] == [False, False]
    assert ["overrides" in notice for notice in in_force.notices] == [True, False, True]
