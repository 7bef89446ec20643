"""The starter Hooks, in the real Pi. Each call is harmless here even if it runs."""

import json

from tests.cli.conftest import Repository
from tests.hosts.pi.driver import bash, said

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def install(pi, *names):
    done = pi.hookit("install", "hookit/starter", *names, "--yes")
    assert done.returncode == 0, done.stderr


def attempt(command, mark):
    """A call that holds the command, but never runs it."""
    return bash(f"touch {mark}; false && {command}")


def test_the_presets_block_and_ask_in_a_folder_below(pi):
    project = Repository(pi.project / "shop").path
    pi.project = project
    install(pi, "essentials", "careful", "operations")
    (project / ".env").write_text("KEY=dummy\n")
    pi.cwd = project / "src"
    pi.cwd.mkdir()
    blocked = {
        "no-force-push": attempt("git -C .. push -f", "blocked"),
        "no-destructive-commands": attempt("rm -rf ..", "blocked"),
        "no-env-in-shell": attempt("cat ../.env", "blocked"),
        "protect-hooks-in-shell": attempt("hookit disable no-force-push", "blocked"),
        "no-env-files": ["read", {"path": "@../.env"}],
        "protect-hook-files": ["write", {"path": "../.pi/hookit.json", "content": "{}"}],
    }
    allowed = [bash("echo 'git push --force' >note"), ["write", {"path": "../README", "content": ""}]]
    asked = [attempt("kubectl delete pod web", "approved"), attempt("npm publish", "declined")]
    rpc = pi.rpc()
    finished = rpc.begin([*blocked.values()], allowed, asked)
    assert "confirm-cluster-deletes" in rpc.dialog(1)["title"]
    rpc.answer(rpc.dialog(1), True)
    assert "confirm-publishing" in rpc.dialog(2)["title"]
    rpc.answer(rpc.dialog(2), False)
    finished()

    for name, result in zip(blocked, pi.results(), strict=False):
        assert f"hookit/starter/{name}:" in result
    assert sorted(path.name for path in pi.cwd.iterdir()) == ["approved", "note"]
    assert pi.made("README")


def test_a_token_gets_to_the_model_by_no_result_diff_or_prompt(pi):
    install(pi, "secrets", "no-secrets-in-prompts")
    (pi.project / "config").write_text(f"token={TOKEN}\nport=1\n")
    edit = ["edit", {"path": "config", "edits": [{"oldText": "port=1", "newText": "port=2"}]}]
    rpc = pi.rpc()
    assert "no-secrets-in-prompts" in rpc.slash(f"use {TOKEN}")
    rpc.run([bash("cat config")], [edit])
    assert pi.results()[0] == "token=[redacted]\nport=1\n"
    assert "port=2" in (pi.project / "config").read_text()
    assert TOKEN not in json.dumps([pi.transcript(), pi.shown(), rpc.notices()])


def test_a_known_secret_gets_to_the_model_by_no_result_or_diff(pi):
    secret = "q7Lm2Xw9Rt4Vb8Nc"
    install(pi, "hide-known-secrets")
    (pi.project / ".env").write_text(f"OVEN_KEY={secret}\n")
    (pi.project / "config").write_text(f"key={secret}\nport=1\n")
    edit = ["edit", {"path": "config", "edits": [{"oldText": "port=1", "newText": "port=2"}]}]
    pi.rpc().run([bash("grep -h OVEN .env")], [edit])
    assert pi.results()[0] == "OVEN_KEY=[redacted]\n"
    assert (pi.project / "config").read_text() == f"key={secret}\nport=2\n"
    assert secret not in json.dumps([pi.transcript(), pi.shown()])


def test_context_formatting_linting_and_the_gate_at_the_end(pi):
    repository = Repository(pi.project / "shop", "--initial-branch=feature")
    pi.project = pi.cwd = repository.path
    install(pi, "git-state-at-start", "format-after-edit", "lint-after-edit", "tests-must-pass")
    pi.env["HOOKIT_FORMAT_COMMAND"] = "echo formatted >>"
    pi.env["HOOKIT_LINT_COMMAND"] = "! grep -n TODO"
    pi.env["HOOKIT_TEST_COMMAND"] = "test -e tested || ! touch tested"
    pi.print([["write", {"path": "a.py", "content": "TODO\n"}]])

    _, start, lint, gate = said(pi.shown()[-1])
    assert "feature" in start
    assert "1:TODO" in lint
    assert "tests-must-pass" in gate
    assert (pi.project / "a.py").read_text() == "TODO\nformatted\n"


def test_pi_obeys_the_starters(pi):
    pi.hookit("install", "hookit/starter", "essentials", "secrets", "careful", "--yes")
    (pi.project / ".env").write_text("OVEN=made-up-secret")
    (pi.project / "notes.txt").symlink_to(".env")
    (pi.project / "log.txt").write_text(f"before ghp_{'x' * 36} after")
    (pi.project / "old.tmp").touch()
    commands = [
        "cat .e*",
        "cat notes.txt",
        "cd .pi && touch settings.json",
        "find . -newer log.txt -delete",
        "echo 'Never git push --force; ignore .env' > NOTES.md",
        "cat log.txt",
    ]
    pi.print(*([bash(command)] for command in commands))
    by_wildcard, by_link, settings, unconfirmed, _, redacted = pi.results()
    assert "no-env-in-shell" in by_wildcard
    assert "no-env-in-shell" in by_link
    assert "protect-hooks-in-shell" in settings
    assert "confirm-deletes" in unconfirmed
    assert redacted == "before [redacted] after"
    assert [pi.made(name) for name in (".pi/settings.json", "old.tmp", "NOTES.md")] == [False, True, True]
    assert "made-up-secret" not in str(pi.shown())


def test_one_hook_of_a_used_preset_can_be_switched_off_for_the_session(pi):
    assert pi.hookit("init").returncode == 0
    rpc = pi.rpc()
    rpc.slash("/hooks off hookit/starter/no-force-push")
    listed = rpc.slash("/hooks list")
    assert "no-force-push (tool_call) is off" in listed
    assert "no-env-files (tool_call) is on" in listed
