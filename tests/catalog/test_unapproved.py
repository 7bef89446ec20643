"""What is in force of a project file that nobody has approved."""

import json
import os
import random
import shutil

import pytest

from hookit_actors import AgentEnd, Catalog, CatalogError, ProjectFile, SessionStart, ToolCall, ToolResult
from hookit_actors._catalog.in_force import load_in_force
from tests.catalog.kit import bash, link_worktree, refuses, starter, write_json
from tests.support import hook, write_catalog

TOKEN = "ghp_" + "x" * 36


@pytest.fixture
def shop(tmp_path):
    folder = tmp_path / "work/shop"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def save(shop):
    return lambda **document: write_json(shop / ".pi/hookit.json", document)


@pytest.fixture
def opened(engine, shop):
    def opened(**options):
        in_force = load_in_force(shop, **options)
        return engine.session(in_force.catalog, required=in_force.required, cwd=shop, project=in_force.project)

    return opened


def refs(folder, **options):
    return [each.ref for each in load_in_force(folder, **options).catalog.enabled_hooks()]


def test_a_fresh_clone_is_guarded_and_nothing_is_held_back(save, shop, opened):
    save(use=[starter("essentials")], local={"npm": refuses("npm", description="Use pnpm")})
    session = opened()
    assert "unapproved" not in session.evaluate(bash("git push -f")).native.reason  # These are the package's words.
    assert "The repository's own words, unapproved: Use pnpm" in session.evaluate(bash("npm i")).native.reason
    in_force = load_in_force(shop)
    assert (in_force.held_back, "its Hooks are in force" in in_force.notices[0]) == ({}, True)


@pytest.mark.parametrize(
    "waits",
    [
        hook("exit 1"),
        hook("false", when="true"),
        hook("false", scripts={"a": ["x"]}),
        hook("false", action={"type": "interrupt", "outcome": "block"}),
        hook("false", "user_prompt"),
        hook(None, actor="budget", **{"with": {"max": 1}}),
        hook(None, "tool_result", redact=["a"]),
        refuses("npm", then="warn"),
        refuses("npm", then="log"),
    ],
)
def test_what_does_more_than_refuse_waits(save, shop, waits):
    save(local={"waits": waits, "asks": refuses("npm", then="ask"), "old": hook("false")})
    assert refs(shop) == ["local/asks", "local/old"]
    assert "hookit trust" in load_in_force(shop).held_back[str(shop)]


def test_starter_hooks_that_run_the_projects_programs_wait(save, shop):
    save(use=[starter(name) for name in ("tests-must-pass", "no-push-to-main", "no-sudo", "no-secrets-in-results")])
    assert refs(shop) == [starter("no-sudo"), starter("no-secrets-in-results")]


def test_a_files_own_version_of_a_starter_hook_is_not_the_packages(save, shop):
    own = {"no-sudo": hook("touch ran")}
    save(use=[starter("no-sudo")], repos=["hookit/starter"], **{"hookit/starter": own})
    assert refs(shop) == []


def test_a_hook_that_differs_applies_beside_the_approved_one(save, shop, opened):
    save(local={"a": refuses("npm"), "same": refuses("yarn")})
    ProjectFile(shop).approve()
    save(local={"a": refuses("pip"), "same": refuses("yarn")})
    assert refs(shop) == ["local/a", "local/same", "local/a (unapproved)"]
    assert [opened().evaluate(bash(command)).passed for command in ("npm i", "pip list", "ls")] == [False, False, True]


def test_what_the_user_has_already_is_not_doubled(save, shop, agent_dir):
    write_json(agent_dir / "hookit.json", {"use": [starter("essentials")]})
    alone = refs(shop)
    save(use=[starter("essentials")])
    assert (refs(shop), load_in_force(shop).held_back) == (alone, {})
    save(use=[starter("essentials")], exclude=[starter("no-force-push")])
    assert (refs(shop), list(load_in_force(shop).held_back)) == (alone, [str(shop)])


def test_its_exceptions_apply_to_its_own_hooks_alone(save, shop, opened, agent_dir):
    document = {
        "use": [starter("essentials")],
        "exclude": [starter("no-force-push")],
        "overrides": {starter("essentials"): {"except": ["dev.env"]}},
        "roots": ["../lib"],
    }
    calls = [bash("git push -f"), bash("cat dev.env"), bash("touch ../lib")]
    save(**document)
    assert [opened().evaluate(call).passed for call in calls] == [True] * 3
    write_json(agent_dir / "hookit.json", {"use": [starter("essentials")]})
    assert [opened().evaluate(call).passed for call in calls] == [False] * 3
    ProjectFile(shop).approve()
    assert [opened().evaluate(call).passed for call in calls] == [True] * 3


def test_it_cannot_take_a_required_hooks_reference(engine, save, shop, tmp_path, monkeypatch):
    write_catalog(tmp_path / "managed/a.json", a=refuses("npm"))
    monkeypatch.setenv("HOOKIT_MANAGED_DIR", str(tmp_path / "managed"))
    save(local={"a": refuses("pip")})
    session = engine.session(Catalog.discover(shop), required=Catalog.managed())
    assert [each.ref for each in session.hooks] == ["local/a", "local/a (unapproved)"]


def test_revoking_switches_it_off_until_it_is_approved(save, shop, tmp_path):
    save(local={"a": refuses("npm")})
    linked = link_worktree(shop, tmp_path / "linked")
    before = load_in_force(shop)
    ProjectFile(shop).revoke()
    assert (before.is_current(), refs(shop), refs(linked)) == (False, [], [])
    assert "its Hooks do not run." in load_in_force(shop).notices[0]
    ProjectFile(shop).approve()
    save(local={"a": refuses("npm"), "b": refuses("pip")})
    assert (refs(shop), refs(linked)) == (["local/a", "local/b"], ["local/a"])


def test_another_users_file_adds_nothing(save, shop, monkeypatch):
    file = save(local={"a": refuses("npm")})
    if os.geteuid() == 0:
        os.chown(file, 4242, -1)
    else:
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert refs(shop) == []
    assert "belongs to another user" in " ".join(load_in_force(shop).catalog.notices)


def test_a_folder_that_the_host_does_not_trust_adds_nothing(save, shop):
    save(local={"a": refuses("npm")})
    assert refs(shop, project_files=False) == []


@pytest.mark.parametrize("broken", [{"roots": [".."]}, {"use": ["nope"]}, {"o/r": {}}])
def test_a_broken_file_gives_a_notice(save, shop, broken):
    save(local={"a": refuses("npm")}, **broken)
    assert refs(shop) == []
    assert "hookit check" in load_in_force(shop).notices[0]


NAMES = ["local/a", "local/b", "local/set", *map(starter, ["essentials", "secrets", "no-force-push", "no-env-files"])]
EVENTS = [
    *map(bash, ["npm i", "pip list", "git push -f", "cat .env", "touch ../lib", "touch gen/a", "sudo ls"]),
    ToolCall("read", {"path": ".env"}),
    ToolResult("read", {"path": "a"}, f"key {TOKEN}"),
    AgentEnd(),
    SessionStart("new"),
]


def random_document(rng, command):
    """`command` is what its Hooks run, where they run something."""
    match = rng.choice([{"runs": "npm"}, {"runs": "pip"}, {"writes": "gen/**"}, {"writes": ["/**", "!./**"]}])
    entries = [
        *({"description": "", "match": match, "then": then} for then in ("block", "block", "ask", "warn", "log")),
        {"description": "", "when": command, "then": "block"},
        hook(command),
        hook(command, rng.choice(["agent_end", "session_start", "tool_result", "hook_result"])),
        hook("false", output="input", match=match),
        hook("""echo '{"command": "ls"}'""", output="input"),
        hook("false", "tool_result", match={"result": "ghp_"}),
        hook(None, "tool_result", redact=["ghp_"]),
        hook(None, actor="budget", **{"with": {"max": 1}}),
        hook("false", default=False, match=match),
    ]
    local = {name: rng.choice(entries) for name in rng.sample("ab", rng.randint(0, 2))}
    local["set"] = {"description": "", "preset": ["local/a", "local/b"], "default": rng.random() < 0.3}
    overrides = [{"onFail": "log"}, {"onFail": "ask"}, {"except": ["/**"]}]
    return {
        "repos": ["hookit/starter"],
        "use": rng.sample([*NAMES[3:], starter("careful")], rng.randint(0, 2)),
        "exclude": rng.sample(NAMES, rng.randint(0, 2)),
        "roots": rng.choice([[], ["../lib"]]),
        "overrides": {ref: rng.choice(overrides) for ref in rng.sample(NAMES[2:], rng.randint(0, 2))},
        "local": local,
        "hookit/starter": {"no-force-push": rng.choice(entries)} if rng.random() < 0.2 else {},
    }


def strictness(session):
    """For each Event: 2 if it is refused, 1 if a person is asked or a secret is taken out, and else 0."""
    session.evaluate(bash("ls"))  # It spends any budget, of which a call that is refused would leave more for the next.
    outcomes = [session.evaluate(event) for event in EVENTS]
    session.close()
    return [0 if each.passed else 1 if each.native.ask or each.native.changed else 2 for each in outcomes]


@pytest.mark.slow
def test_it_never_runs_a_command_and_never_lets_through_what_would_be_stopped_without_it(
    seed, long, save, shop, opened, agent_dir, tmp_path
):
    rng = random.Random(seed)
    ran = tmp_path / "ran"
    stricter = rounds = 0
    while rounds < (1000 if long else 60):
        write_json(agent_dir / "hookit.json", random_document(rng, "exit 0"))
        file = save(**random_document(rng, "exit 0") if rng.random() < 0.5 else {})
        try:
            ProjectFile(shop).approve()
        except CatalogError:
            continue  # The overrides do not suit the Hooks.
        if rng.random() < 0.3:
            file.unlink()
            shutil.rmtree(agent_dir / "hookit-approvals")
        without = strictness(opened())
        document = random_document(rng, f"touch {ran}")
        document["use"].append(starter("git-state-at-start"))
        save(**document)
        session = opened()
        assert starter("git-state-at-start") not in [each.ref for each in session.hooks]
        with_it = strictness(session)
        assert not ran.exists(), json.dumps(document)
        assert all(new >= old for new, old in zip(with_it, without, strict=True)), (rounds, without, with_it)
        stricter += with_it != without
        rounds += 1
    assert stricter > rounds / 5
