"""The `unsaved-work` actor, under the starter Hook that uses it. Real git, in throwaway folders, is the oracle."""

import shlex
import shutil
import subprocess

import pytest

from hookit_actors import Catalog, Limits
from tests.stock.checkpoints.kit import Project, bash

CATALOG = Catalog.from_dict({"use": ["hookit/starter/no-discarding-work"]})
WORK = b"precious\n"


@pytest.fixture
def shop(tmp_path):
    """`topic` tracks two files that `main` does not, and `main` ignores one of them."""
    project = Project(tmp_path / "sh[o]p", tmp_path / "state")
    project.commit({"a.py": "a\n", "src/b.py": "b\n", ".gitignore": "*.db\nnode_modules/\ndist/*\n"})
    project.git("checkout", "-qb", "topic")
    project.write({"new.py": "topic\n", "seed.db": "topic\n"})
    project.git("add", "-f", "new.py", "seed.db")
    project.commit()
    project.git("checkout", "-q", "main")
    return project


@pytest.fixture
def judge(engine, shop):
    session = engine.session(CATALOG, cwd=shop.path)
    return lambda command: session.evaluate(bash(command))


def staged(shop, name):
    shop.write({name: WORK})
    shop.git("add", name)


STATES = {
    "clean": lambda shop: None,
    "changed": lambda shop: shop.write({"a.py": WORK}),
    "changed below": lambda shop: shop.write({"src/b.py": WORK}),
    "staged": lambda shop: staged(shop, "a.py"),
    "added": lambda shop: staged(shop, "c.py"),
    "staged and then deleted": lambda shop: (staged(shop, "c.py"), shop.delete("c.py")),
    "deleted folder": lambda shop: shop.delete("src"),
    "untracked": lambda shop: shop.write({"notes.md": WORK}),
    "untracked folder": lambda shop: shop.write({"drafts/a.md": WORK}),
    "untracked, but tracked by topic": lambda shop: shop.write({"new.py": WORK}),
    "ignored": lambda shop: shop.write({"dev.db": WORK}),
    "ignored, in a folder named like build output": lambda shop: shop.write({"data/target/dev.db": WORK}),
    "ignored build output": lambda shop: shop.write({"dist/index.js": "built\n"}),
    "ignored, but tracked by topic": lambda shop: shop.write({"seed.db": WORK}),
    "can be built again": lambda shop: shop.write({"node_modules/a/a.js": "built\n"}),
}
COMMANDS = [
    *("reset --hard", "reset --hard topic", "reset --hard topic~1", "checkout -f topic", "switch -f topic"),
    *("checkout a.py", "checkout -- a.py", "checkout .", "checkout HEAD -- a.py", "checkout topic new.py"),
    *("restore src", "restore '*.py'", "restore -SW .", "-C src restore .", "rm -f a.py"),
    *("checkout --theirs .", "restore --ours a.py"),
    *("clean -f", "clean -fd", "clean -fdx", "clean -fX", "clean -fd -e notes.md", "-C src clean -fd", "clean -fdn"),
]


def has_work(project):
    on_disk = any(content[0] == WORK for content in project.tree().values())
    return on_disk or "precious" in project.git("diff", "--cached")


@pytest.mark.parametrize("state", STATES)
@pytest.mark.slow
def test_it_asks_exactly_where_git_would_lose_work(shop, judge, tmp_path, state):
    STATES[state](shop)
    wrong = []
    for number, command in enumerate(COMMANDS):
        if command.startswith("-C src") and not (shop / "src").exists():
            continue
        copy = Project(shutil.copytree(shop.path, tmp_path / str(number)), tmp_path / "state")
        had_work = has_work(copy)
        copy.git(*shlex.split(command))
        outcome = judge(f"git {command}")
        if outcome.plan(can_ask=True).step != ("ask" if had_work and not has_work(copy) else "proceed"):
            wrong.append((command, outcome.native.reason))
    assert wrong == []


def test_the_question_names_the_first_few_files(shop, judge):
    shop.write({f"{letter}.txt": WORK for letter in "abcde"})
    assert "it would lose a.txt, b.txt, c.txt and 2 more" in judge("git clean -f").native.reason


def test_a_lone_operand_is_a_path_only_if_it_exists_and_names_no_commit(shop, judge):
    shop.commit({"topic": "a file with a branch's name\n"})
    shop.write({"topic": WORK, "a.py": WORK})
    commands = ["git checkout topic", "git checkout elsewhere", 'git checkout "$BRANCH"', "git checkout a.py"]
    assert [command for command in commands if not judge(command).passed] == ["git checkout a.py"]


@pytest.mark.parametrize(
    "command",
    [
        "echo x > a.py && git reset --hard",
        "make && git checkout -- .",
        "git stash pop; git restore .",
        'git restore "$FILE"',
        "git diff --name-only | xargs git checkout",
        "git --work-tree=../other reset --hard",
        "GIT_DIR=../other/.git git reset --hard",
        "cd .. && git reset --hard",
        "ssh web git reset --hard",
    ],
)
def test_it_asks_where_it_cannot_tell(judge, command):
    outcome = judge(command)
    assert outcome.native.ask
    assert "cannot be told" in outcome.native.reason


@pytest.mark.parametrize(
    "command",
    [
        "git status && cd src && git reset --hard",
        "git fetch && git reset --hard origin/main",
        "git reset --hard && git clean -fd",
        "git checkout topic && git reset --hard main",
        "git init ../trial && cd ../trial && echo a > a && git add a && git restore a",
    ],
)
def test_earlier_commands_that_leave_no_work_do_not_count(judge, command):
    assert judge(command).native.reason is None


def test_after_a_fetch_any_untracked_file_may_be_in_the_way(shop, judge):
    shop.write({"notes.md": WORK})
    assert judge("git reset --hard main").passed
    assert "notes.md" in judge("git fetch && git reset --hard main").native.reason


def test_another_work_tree_is_judged_by_its_own_files(shop, judge):
    shop.git("worktree", "add", "-q", "../other", "topic")
    assert judge("git worktree remove --force ../other").passed
    shop.write({"../other/notes.md": WORK})
    assert "notes.md" in judge("git worktree remove --force ../other").native.reason


def test_submodules_count_only_where_git_enters_them(shop, judge, tmp_path):
    library = Project(tmp_path / "library", tmp_path / "state")
    library.commit({"lib.py": "a\n"})
    shop.git("submodule", "add", library.path, "lib")
    shop.commit()
    shop.write({"lib/lib.py": WORK})
    commands = ["git reset --hard", "git reset --hard --recurse-submodules", "git submodule deinit -f lib"]
    assert [judge(command).passed for command in commands] == [True, False, False]
    shop.git("config", "submodule.recurse", "true")
    assert "lib/lib.py" in judge("git reset --hard").native.reason


def test_it_runs_no_program_of_the_repository_and_writes_nothing_there(shop, judge, tmp_path):
    shop.commit({".gitattributes": "* filter=spy\n"})
    for name in ("core.fsmonitor", "filter.spy.clean"):
        shop.git("config", name, f"touch {tmp_path}/ran; cat")
    shop.write({"a.py": "b\n"})
    before = {path: path.stat().st_mtime_ns for path in shop.path.rglob("*")}
    assert "a.py" in judge("git reset --hard topic").native.reason
    assert not (tmp_path / "ran").exists()
    assert {path: path.stat().st_mtime_ns for path in shop.path.rglob("*")} == before


def test_without_git_it_asks(engine, shop, tmp_path):
    session = engine.session(CATALOG, cwd=shop.path, env={"PATH": str(tmp_path)})
    assert "git is not installed" in session.evaluate(bash("git reset --hard")).plan(can_ask=True).reason


def test_a_data_only_session_is_asked_and_learns_nothing_of_the_disk(engine, shop):
    session = engine.session(CATALOG, cwd=shop.path, limits=Limits(shell=False, actors=[]))
    commands = ["git reset --hard", "git checkout missing.py", "git checkout src"]
    assert [session.evaluate(bash(command)).plan(can_ask=True).step for command in commands] == [
        "ask",
        "ask",
        "proceed",
    ]


@pytest.mark.parametrize(
    ("command", "is_asked"),
    [
        ("git checkout $(grep -rl a .)", True),
        ("find . -name '*.py' | xargs git checkout", True),
        ('git checkout "$FILE"', True),
        ('git checkout "$BRANCH" && ls', False),
        ('git checkout "$PROFILE"', False),
        ("git branch | grep top | xargs git checkout", False),
    ],
)
def test_an_unknown_operand_of_checkout_is_a_path_if_the_call_says_so(judge, command, is_asked):
    assert judge(command).native.ask == is_asked


@pytest.mark.parametrize("command", ["git rm -f sub", "git -c submodule.recurse=true reset --hard"])
def test_work_in_a_submodule_is_at_stake(shop, judge, tmp_path, command):
    library = Project(tmp_path / "library", tmp_path / "state")
    library.commit({"c.py": "c\n"})
    shop.git("submodule", "add", library.path, "sub")
    shop.commit()
    assert judge(command).passed
    shop.write({"sub/c.py": WORK})
    assert "sub/c.py" in judge(command).native.reason


def test_taking_a_side_loses_only_what_is_in_no_conflict(shop, judge):
    shop.commit({"new.py": "main\n"})
    with pytest.raises(subprocess.CalledProcessError):
        shop.git("merge", "topic")
    shop.write({"a.py": WORK})
    assert judge("git checkout --theirs new.py").passed
    assert judge("git merge topic; git checkout --theirs new.py").passed
    assert judge("git checkout --theirs .").native.reason.endswith("it would lose a.py)")
