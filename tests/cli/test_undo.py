"""`hookit undo` and `hookit checkpoints`, as a person meets them."""

import json
import os
import subprocess

import pytest

from tests.cli.kit import bash, lines, reported, said
from tests.stock.checkpoints.kit import Project
from tests.support import HOOKIT


@pytest.fixture
def shop(project, agent_dir):
    shop = Project(project.resolve(), agent_dir)
    shop.commit({".gitignore": ".env\n", "src/app.py": "one\ntwo\n"})
    shop.write({"notes.md": "note\n", ".env": "A=hunter2\n", "id_rsa": "hunter2\n"})
    shop.save()
    return shop


def test_it_shows_the_files_and_asks(shop):
    shop.delete("notes.md")
    shop.write({"src/app.py": "stub\n"})
    for answer in ("n\n", ""):
        shown = said("undo", input=answer, status=1)
        assert "before bash: sh cleanup.sh\n  deleted  notes.md\n  changed  src/app.py\nPut back 2 files?" in shown
    assert shop.read("notes.md") is None
    assert "Put back 1 file." in said("undo", "app.py", input="y\n", cwd=shop / "src")
    assert (shop.read("notes.md"), shop.read("src/app.py")) == (None, "one\ntwo\n")


def test_the_diff_shows_no_secret_file(shop):
    shop.delete(".env", "id_rsa")
    shop.write({"src/app.py": "one\n\x1b[2J\n", "notes.md": b"\0"})
    shown = said("undo", "--diff")
    assert " one\n-\\x1b[2J\n+two\n" in shown
    assert (shown.count("may hold secrets"), shown.count("binary"), "hunter2" in shown) == (2, 1, False)
    assert shop.read(".env") is None


def test_the_diff_hides_secrets_in_other_files(shop):
    shop.write({"settings.ini": "name = shop\napi_token = hunter2\nprint('token: ' + t)\nlast\n"})
    shop.write({"key.txt": "-----BEGIN PRIVATE KEY-----\nhunter2\n"})
    shop.save()
    shop.delete("settings.ini", "key.txt")
    shown = said("undo", "--diff")
    assert ("+name = shop\n+api_token = [redacted]\n" in shown, "+last\n" in shown) == (True, True)
    assert "hunter2" not in shown


def test_a_reader_that_stops_early_is_no_fault_of_the_store(shop):
    shop.write({"long": "line\n" * 30_000})
    shop.save()
    shop.delete("long")
    done = subprocess.run(["sh", "-c", '"$0" undo --diff | head -5', HOOKIT], input="", capture_output=True, text=True)
    assert (len(done.stdout.splitlines()), done.stderr) == (5, "")


def test_it_works_from_a_folder_that_is_gone(shop):
    script = 'cd "$1" && rm -r "$1" && exec "$0" undo --yes'
    done = subprocess.run(["sh", "-c", script, HOOKIT, shop.path], capture_output=True, text=True)
    assert "cannot be brought back" in done.stdout, done.stderr
    os.chdir(shop.path)
    assert shop.read("notes.md") == "note\n"


def test_an_unknown_id_or_project_is_an_error(shop, tmp_path):
    assert 'no checkpoint "0123abcd"' in said("undo", "0123abcd", status=2)
    assert "has no checkpoints" in said("undo", "--cwd", tmp_path, status=2)
    assert "is empty" in said("undo", "", status=2)
    assert reported("checkpoints", "--cwd", tmp_path) == {"checkpoints": []}


def test_the_list_counts_what_differs_now(shop):
    shop.delete("notes.md", ".env")
    shop.save("git push https://bob:hunter2@example.org/a.git")
    shop.write({"src/app.py": "stub\n"})
    newer, older = reported("checkpoints")["checkpoints"]
    assert [(each["changed"], each["missing"]) for each in (newer, older)] == [(1, 0), (1, 2)]
    table = said("checkpoints")
    assert table.splitlines()[2].startswith(older["id"])
    assert table.splitlines()[2].endswith("1        2  bash: sh cleanup.sh")
    assert "hunter2" not in table + json.dumps(newer)


def test_clearing_asks_first(shop):
    said("checkpoints", "--clear", input="n\n", status=1)
    assert shop.stored()
    said("checkpoints", "--clear", input="y\n")
    assert not shop.stored()


@pytest.mark.parametrize("command", [["run"], ["explain", "--command", "make"], ["check", "--strict"]])
@pytest.mark.slow
def test_commands_that_only_judge_take_no_checkpoint_and_do_not_speak_of_it(agent_dir, command):
    said("init")
    assert "state=" not in said(*command, input=lines(bash("make")))
    assert not (agent_dir / "hookit-checkpoints").exists()
