import subprocess

import pytest

from tests.hosts.agents.kit import Caller, refusal
from tests.support import hook


@pytest.fixture
def trees(caller):
    """A repository, and a second work tree outside the folder that holds it."""
    main, other = caller.project / "code/shop", caller.project / "elsewhere"
    git = ["git", "-C", main, "-c", "user.name=a", "-c", "user.email=a@example.org"]
    main.mkdir(parents=True)
    for words in (["init"], ["commit", "--allow-empty", "--message", "Start"], ["worktree", "add", other]):
        subprocess.run([*git, *words], env=caller.environment, check=True, capture_output=True)
    return Caller(caller.home, main), other


def call_from(caller, folder, command):
    options = {"cwd": str(folder), "env": {"CLAUDE_PROJECT_DIR": str(caller.project)}}
    return refusal(caller.call(arguments={"command": command}, **options) or {})


def test_hooks_cover_both_the_work_tree_that_was_entered_and_the_first(trees):
    caller, other = trees
    caller.catalog(locked=hook("false", match={"writes": "./locked/**"}))
    assert call_from(caller, other, "touch free") is None
    assert "local/locked" in call_from(caller, other, "touch locked/b")
    assert "local/locked" in call_from(caller, other, f"touch {caller.project}/locked/b")


def test_no_hook_is_left_behind_in_a_work_tree_that_is_under_fewer_files(trees):
    caller, other = trees
    Caller(caller.home, caller.project.parent).catalog(above=hook("false"))
    assert "local/above" in call_from(caller, other, "ls")
