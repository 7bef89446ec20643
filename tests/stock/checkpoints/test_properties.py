"""Random trees and git states, a checkpoint, random damage, and an undo."""

import contextlib
import os
import random
import re
import subprocess

import pytest

from tests.stock.checkpoints.kit import Project, tree

NAMES = ["a", "b", "c d", "é", "-x", "new\nline", "x.log", "data", "src"]  # Each may be a file or a folder.
CONTENTS = [b"", b"one\n", b"two\n", b"crlf\r\n", b"\0\xff", b"long" * 100_000]
GIT_STEPS = [
    ["add", "--all"],
    ["add", "--", "PATH"],
    ["add", "--intent-to-add", "--", "PATH"],
    ["rm", "--cached", "-f", "--", "PATH"],
    ["update-index", "--assume-unchanged", "--", "PATH"],
    ["update-index", "--skip-worktree", "--", "PATH"],
]
GIT_DAMAGE = [["reset", "--hard"], ["clean", "-fdx"], ["checkout", "--", "."], ["stash", "--all"], ["add", "--all"]]


def change_a_file(project, chance, outside):
    path = project.path
    for name in chance.choices(NAMES, k=chance.randint(1, 3)):
        if path.is_symlink() or path.is_file():
            path.unlink()
        path.mkdir(exist_ok=True)
        path /= name
    existing = sorted(project.tree())
    if existing and chance.random() < 0.4:
        path = project / chance.choice(existing)
        path = path.parent if chance.random() < 0.3 and path.parent != project.path else path
    action = chance.choice(["write", "write", "write", "delete", "link", "chmod"])
    is_file = path.is_file() and not path.is_symlink()
    if action == "chmod" and is_file:
        path.chmod(path.stat().st_mode ^ 0o111)
        return
    if os.path.lexists(path) and not (action == "write" and is_file):
        project.delete(path)
    if action == "link":
        path.symlink_to(chance.choice(["a", "nowhere", outside]))
    elif action == "write":
        path.write_bytes(chance.choice(CONTENTS))


def run_git(project, chance, steps):
    path = chance.choice(sorted(project.tree()) or ["a"])
    with contextlib.suppress(subprocess.CalledProcessError):
        project.git(*(path if word == "PATH" else word for word in chance.choice(steps)))


@pytest.mark.timeout(1800)
@pytest.mark.slow
def test_what_was_covered_comes_back_and_so_does_the_damage(tmp_path, agent_dir, seed, long):
    outside = tmp_path / "outside"
    outside.mkdir()
    for number in range(seed, seed + (500 if long else 20)):
        print("seed", number)
        chance = random.Random(number)
        project = Project(tmp_path / str(number), agent_dir)
        has_git = chance.random() < 0.85
        if has_git:
            project.git("init", "-q", "--template=")
            project.write({".git/info/exclude": "*.log\ndata/\n"})
        for _ in range(chance.randint(1, 3)):  # Earlier checkpoints share their Versions with the last.
            for _ in range(chance.randint(1, 12)):
                change_a_file(project, chance, outside)
                if has_git and chance.random() < 0.15:
                    project.commit()
                elif has_git and chance.random() < 0.25:
                    run_git(project, chance, GIT_STEPS)
            untouched = tree(project.path, with_git=True)
            project.save(chance.choice(["make", "rm -r src a", "rm b"]))
            assert tree(project.path, with_git=True) == untouched
        project.save()
        saved = project.tree()
        checkpoint = project.latest()

        for _ in range(chance.randint(1, 8)):
            change_a_file(project, chance, outside)
            if has_git and chance.random() < 0.15:
                run_git(project, chance, GIT_DAMAGE)
        damaged = project.tree()
        repository = tree(project / ".git", with_git=True)

        # With nothing named, each path is as it was or is left as it is, and nothing is removed.
        said = project.undo(checkpoint)
        careful = project.tree()
        assert all(careful.get(name) in (saved.get(name), damaged.get(name)) for name in {*saved, *careful})
        assert careful.keys() >= damaged.keys()
        undo_the_undo(project, said)
        assert project.tree() == damaged

        said = project.undo("--remove-new", "--", checkpoint, *NAMES)
        assert project.tree() == saved
        undo_the_undo(project, said)
        assert project.tree() == damaged
        assert tree(project / ".git", with_git=True) == repository
        assert not any(outside.iterdir())


def undo_the_undo(project, said):
    if found := re.search(r"hookit undo (\w+)` takes this back", said):
        project.undo(found[1])
