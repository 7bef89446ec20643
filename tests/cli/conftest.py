import json
import subprocess

import pytest


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Every command runs in an empty project, and git can reach nothing but files."""
    path = tmp_path / "shop"
    path.mkdir()
    monkeypatch.chdir(path)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return path


class Repository:
    """A real git repository in HooKit's layout."""

    def __init__(self, path, *options):
        self.path = path
        path.mkdir(parents=True)
        self.git("init", "--quiet", *options)

    def git(self, *arguments):
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.check_output(["git", *author, *arguments], cwd=self.path, text=True).strip()

    def publish(self, file="all.json", /, **entries):
        target = self.path / "hooks" / file
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(json.dumps(entries))
        return self.commit()

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", "change")
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """Makes repositories that git finds where it would look for GitHub's."""
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{tmp_path}/hub/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")
    return lambda source, *options: Repository(tmp_path / "hub" / f"{source}.git", *options)
