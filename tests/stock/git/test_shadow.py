"""Git is asked without touching the repository or running what it names."""

import os

from tests.stock.checkpoints.kit import Project


def stamps(folder):
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_ctime_ns) for path in (folder, *folder.rglob("*"))}


def test_no_program_of_the_repository_runs_and_nothing_in_it_is_written(project, tmp_path, agent_dir):
    library = Project(tmp_path / "library", agent_dir)
    library.commit({"a": "1", ".gitattributes": "* filter=spy diff=spy"})
    project.git("submodule", "add", library.path, "lib")
    project.commit({".gitattributes": "*.py filter=spy diff=spy"})
    spy = f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n"
    for name in ("spy", "git", ".git/hooks/post-index-change", ".git/hooks/post-checkout"):
        project.write({name: spy})
        (project / name).chmod(0o755)
    for folder in ("", "lib"):
        for key in ("core.fsmonitor", "core.pager", "filter.spy.clean", "filter.spy.smudge", "diff.spy.textconv"):
            project.git("config", key, project / "spy", cwd=folder)
    project.write({"app.py": "COMMITTEE", "lib/a": "2", ".git/index.lock": ""})
    os.utime(project / "src/cart.py")
    before = stamps(project.path)
    redirected = {"PATH": f".:{os.environ['PATH']}", "GIT_DIR": "/nowhere", "GIT_INDEX_FILE": str(project / "index")}
    assert project.save(env=redirected).notice is None
    assert stamps(project.path) == before
    project.delete("app.py", "lib/a", ".gitignore")
    before = stamps(project / ".git")
    project.undo()
    assert (project.read("app.py"), project.read("lib/a")) == ("COMMITTEE", "2")
    assert stamps(project / ".git") == before
    assert not (tmp_path / "ran").exists()


def test_it_follows_head_and_the_index(project):
    project.save()
    project.commit({"app.py": "SECOND"})
    project.git("pack-refs", "--all")
    project.save()
    project.git("reset", "--soft", "HEAD~")
    project.save()
    first, second, third = [each["commits"][str(project.path)] for each in project.checkpoints()]
    assert first == third != second
    assert b"SECOND" in project.stored()


def test_the_users_own_ignore_file_counts(project, agent_dir):
    (agent_dir.parents[1] / ".config/git").mkdir(parents=True)
    (agent_dir.parents[1] / ".config/git/ignore").write_text("mine\n")
    project.write({"mine": "1"})
    project.save()
    project.write({"mine": "2"})
    assert "ignored by git" in project.undo()


def test_a_damaged_shadow_is_built_again(project):
    project.save()
    for name in ("index", "HEAD", "hookit.json"):
        next(project.store.glob(f"shadow-*/{name}")).write_text("?")
        assert project.save().notice is None


def test_a_damaged_repository_is_taken_for_a_plain_folder(project):
    project.write({".git/index": "?" * 100})
    assert "cover only small folders" in project.save().notice
    assert b"COMMITTED" in project.stored()
