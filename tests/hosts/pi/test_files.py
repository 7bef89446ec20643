"""Which files guard a Pi session: those above its folder, a main work tree's, and the managed ones."""

import json

from tests.cli.conftest import Repository
from tests.hosts.pi.driver import bash
from tests.support import hook, until, write_catalog


def forbids(word, **more):
    return hook("false", filter={"command": word}, **more)


def test_a_project_file_is_approved_and_obeyed_from_a_folder_below(pi):
    file = pi.project_hooks(guard=forbids("forbidden"), where=hook('echo "$PWD $PI_CWD" >where'))
    pi.cwd = pi.project / "src" / "deep"
    pi.cwd.mkdir(parents=True)
    rpc = pi.rpc()
    assert rpc.status() == "hooks: 1 of 1 enabled, project file awaits approval"
    consequence = "so its Hooks do not run, except any that only refuse"
    assert rpc.notices() == [f"hookit: {file} is not approved, {consequence}. Review it with /hooks approve."]

    rpc.send("prompt", message="/hooks approve")
    assert rpc.dialog()["title"] == f"Approve {file}?"
    rpc.answer(rpc.dialog(), True)
    until(lambda: "Approved: 2 of 2" in rpc.notices()[-1])
    assert "already approved" in rpc.slash("/hooks approve")
    assert f"local/guard (tool_call) is on directly, from the project file {file}: false" in rpc.slash("/hooks list")

    pi.print([bash("touch forbidden"), bash("touch allowed")])
    assert [path.name for path in pi.cwd.iterdir()] == ["allowed"]
    assert (pi.project / "where").read_text() == f"{pi.project} {pi.cwd}\n"
    assert f"so {file} is ignored" in pi.print(arguments=["--no-approve"]).stderr


def test_a_linked_worktree_obeys_the_main_one(pi):
    main = Repository(pi.project / "main")
    pi.project = main.path
    pi.project_hooks(guard=forbids("forbidden"), where=hook("touch hooked"))
    main.commit()
    assert pi.hookit("trust", "--yes").returncode == 0
    pi.cwd = pi.home / "linked"
    main.git("worktree", "add", pi.cwd)

    done = pi.print([bash("touch forbidden"), bash("touch allowed")])
    assert sorted(path.name for path in pi.cwd.glob("[!.]*")) == ["allowed", "hooked"]
    assert "approve" not in done.stderr


def test_managed_hooks_are_required_and_fail_closed(pi):
    managed = write_catalog(pi.home / "managed" / "rules.json", rule=forbids("forbidden"))
    pi.env["HOOKIT_MANAGED_DIR"] = str(managed.parent)
    pi.hooks(rule=hook(), own=hook())
    rpc = pi.rpc()
    rpc.slash("/hooks off local/own")
    assert f"local/rule is managed in {managed}" in rpc.slash("/hooks off local/rule")
    assert rpc.slash("/hooks list").split("\n")[-3:] == [
        "Hooks: 1 of 2 enabled",
        f"local/rule (tool_call) is required, from the managed file {managed}: false",
        "local/own (tool_call) is off: true",
    ]
    rpc.run([bash("touch forbidden"), bash("touch allowed")])
    assert [pi.made("forbidden"), pi.made("allowed")] == [False, True]

    finished = rpc.begin([bash("touch waiting; until test -e go; do sleep 0.02; done")], [bash("touch broken")])
    until(lambda: pi.made("waiting"))
    managed.write_text("{")
    assert "tool calls are blocked" in rpc.slash("/hooks reload")
    (pi.project / "go").touch()
    finished()
    assert "fails closed" in rpc.slash("a prompt")
    write_catalog(managed, rule=forbids("newer"))
    assert rpc.slash("/hooks reload").endswith("Reloaded: 1 of 2 enabled.")
    rpc.run([bash("touch newer"), bash("touch forbidden")])
    assert [pi.made(name) for name in ("broken", "newer", "forbidden")] == [False, False, True]


def test_an_excluded_hook_stays_off_until_it_is_chosen(pi):
    usual = {"description": "", "preset": ["local/shared"], "default": True}
    pi.hooks(shared=forbids("shared"), other=hook(), usual=usual)
    file = pi.project_hooks()
    file.write_text(json.dumps({"exclude": ["local/shared"]}))
    assert pi.hookit("trust", "--yes").returncode == 0
    rpc = pi.rpc()
    rpc.slash("/hooks off local/other")  # The defaults become the session's own choice.
    assert f"local/shared (tool_call) is excluded by {file}: false" in rpc.slash("/hooks list")
    rpc.run([bash("touch shared-1")])
    assert rpc.slash("/hooks on local/shared") == "local/shared is on directly."
    rpc.run([bash("touch shared-2")])
    assert [pi.made("shared-1"), pi.made("shared-2")] == [True, False]


def test_the_loss_of_the_global_file_is_told_once(pi):
    file = pi.hooks(guard=hook())
    pi.print()
    file.unlink()
    assert "local/guard" in pi.print().stderr
    assert pi.print().stderr == ""
