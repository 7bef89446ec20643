"""`/hooks` without a terminal: the session's choice, and approval."""

from tests.hosts.pi.driver import bash
from tests.support import hook, until


def test_the_choice_is_stored_and_follows_the_branch(pi):
    pi.hooks(
        a=hook("false", filter={"toolName": "^read$"}),
        b=hook("false", filter={"toolName": "^bash$"}, default=False),
        set={"description": "", "preset": ["local/a"]},
    )
    rpc = pi.rpc()
    rpc.run([bash("touch one")], [bash("touch two")])  # by the second, Pi knows that no Hook watches bash
    start = rpc.call("get_entries")["leafId"]
    assert rpc.status() == "hooks: 1 of 2 enabled"
    assert rpc.slash("/hooks on local/b") == "local/b is on directly."
    rpc.run([bash("touch three")])
    assert [pi.made(name) for name in ("one", "two", "three")] == [True, True, False]

    rpc.slash("/hooks on local/set")
    assert rpc.slash("/hooks off local/a") == "local/a is still on by local/set."
    assert pi.stored("hookit-config")[-1] == {"enabledEntries": ["local\0b", "local\0set"]}
    assert rpc.slash("/hooks").split("\n") == [
        "Hooks: 2 of 2 enabled",
        "local/a (tool_call) is on by local/set: false",
        "local/b (tool_call) is on directly: false",
        "local/set (preset) is on directly: local/a",
    ]
    assert 'did you mean "local/set"' in rpc.slash("/hooks off local/sett")
    assert "Usage" in rpc.slash("/hooks on")

    assert not rpc.call("clone")["cancelled"]
    assert "2 of 2" in rpc.slash("/hooks list")
    chosen = rpc.call("get_entries")["leafId"]
    rpc.slash(f"/goto {start}")
    assert "1 of 2" in rpc.slash("/hooks list")
    rpc.run([bash("true")])
    rpc.slash(f"/goto {chosen}")
    rpc.run([bash("touch four")])
    assert not pi.made("four")

    assert "1 of 2" in rpc.slash("/hooks defaults")
    assert pi.stored("hookit-config")[-1] == {"enabledEntries": ["local\0a"], "defaults": True}
    pi.hooks(a=hook(), c=hook())
    assert rpc.slash("/hooks reload") == "Reloaded: 2 of 2 enabled."


def test_a_cloned_project_runs_nothing_until_what_was_shown_is_approved(pi):
    pi.hooks(own=hook())
    pi.project_hooks(theirs=hook("touch theirs"))
    (pi.project / "hookit_actors.py").write_text("open('shadowed', 'w')")
    pi.env["PYTHONPATH"] = "."
    rpc = pi.rpc()
    del pi.env["PYTHONPATH"]
    rpc.run([bash("true")])
    assert not pi.made("theirs")
    assert not pi.made("shadowed")
    assert "/hooks approve" in rpc.notices()[0]
    assert rpc.status() == "hooks: 1 of 1 enabled, project file awaits approval"

    rpc.send("prompt", message="/hooks approve")
    rpc.answer(rpc.dialog(1), False)
    until(lambda: "Not approved" in rpc.notices()[-1])
    rpc.send("prompt", message="/hooks approve")
    dialog = rpc.dialog(2)
    assert "touch theirs" in dialog["message"]
    pi.project_hooks(theirs=hook("touch swapped"))
    rpc.answer(dialog, True)
    until(lambda: "Approved: 2 of 2" in rpc.notices()[-1])
    rpc.run([bash("true")])
    assert [pi.made("theirs"), pi.made("swapped")] == [True, False]

    rpc.slash("/hooks off local/own")
    pi.project_hooks(theirs=hook(), more=hook())
    assert pi.hookit("trust", "--yes").returncode == 0
    assert "its own choice, which leaves off local/more" in rpc.slash("/hooks reload")


def test_an_approved_file_is_ignored_where_pi_distrusts_the_project(pi):
    pi.project_hooks(theirs=hook("touch theirs"))
    assert pi.hookit("trust", "--yes").returncode == 0
    done = pi.print([bash("touch ran")], arguments=["--no-approve"])
    assert [pi.made("ran"), pi.made("theirs")] == [True, False]
    assert "Pi does not trust this project" in done.stderr
