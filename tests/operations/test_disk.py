"""What symlinks, wildcards and folders add."""

import errno
import os

import pytest

from hookit_actors._operations import disk
from hookit_actors._operations.bash.limits import ScriptTooComplex
from hookit_actors._operations.disk import Disk
from hookit_actors._operations.operation import Surroundings
from tests.operations.kit import matched, misjudged, read


@pytest.fixture
def here(tmp_path):
    """A project that is itself reached through a link."""
    real = tmp_path / "real"
    for folder in ("real/src", "other/deep", "dotfiles"):
        (tmp_path / folder).mkdir(parents=True)
    for name in (".env", "a.py", "b.py"):
        (real / name).touch()
    for link, target in {"notes": ".env", "out": "../other/deep", "loop": "loop", "new": "../new"}.items():
        (real / link).symlink_to(target)
    (tmp_path / "shop").symlink_to("real")
    (tmp_path / ".ssh").symlink_to("dotfiles")
    return Surroundings(f"{tmp_path}/shop", str(tmp_path), "/tmp", f"{tmp_path}/shop")


def test_links_and_wildcards_name_a_file(here):
    hits = ["cat notes", "cat .e*", "cat n?te[[:alpha:]]", "cat src/../.[^a]nv", 'for f in .e*; do cat "$f"; done']
    misses = ["cat *.py", "cat '.e*'", "cat *env", "cat loop/a", "cat $'a\\ud800'"]
    assert misjudged({"reads": ".env"}, hits, misses, surroundings=here, disk=Disk()) == []
    assert misjudged({"reads": ".env"}, [], hits, surroundings=here) == []


def test_links_lead_outside(here):
    hits = ["touch out/a", "touch new", "touch out/../a", "rm -r out/", "rm out/*", "cp a.py out"]
    misses = ["touch a", "rm out", "touch ../real/a", "ln -sfn a.py src/b", ("write", {"path": "a\0b"})]
    assert misjudged({"writes": ["/**", "!.", "!./**"]}, hits, misses, surroundings=here, disk=Disk()) == []


def test_an_entry_starts_where_its_links_lead(here):
    assert matched({"reads": "~/.ssh/**"}, "cat ../dotfiles/key", here, Disk()).holds


def test_a_link_that_is_let_through_does_not_let_its_target_through(here):
    hits = ["cat .env", "cat notes"]
    assert misjudged({"reads": ".env"}, hits, [], surroundings=here, disk=Disk(), excepted=["./notes"]) == []
    assert misjudged({"reads": [".env", "!./notes"]}, hits, [], surroundings=here, disk=Disk()) == []
    assert misjudged({"reads": ".env"}, [], hits, surroundings=here, disk=Disk(), excepted=["./.env"]) == []


@pytest.mark.parametrize("stars", [2_000, 10_000])
def test_a_very_long_wildcard_is_refused_and_not_skipped(here, stars):
    with pytest.raises(ScriptTooComplex, match="wildcard"):
        read("cat .e" + "*" * stars, here, disk=Disk())


def test_copying_into_a_folder_writes_each_name(here):
    paths = matched({"writes": "*"}, "cp *.py src; cp a.py c.py", here, Disk()).paths
    assert [path.removeprefix(here.cwd) for path in paths if path.startswith(here.cwd)] == [
        "/src/a.py",
        "/src/b.py",
        "/c.py",
    ]


def test_wildcards_are_bounded(here, monkeypatch):
    monkeypatch.setattr(disk, "_MAX_NAMED", 100)
    with pytest.raises(ScriptTooComplex, match="wildcards"):
        read("cat " + "*/../" * 9 + "*", here, disk=Disk())


@pytest.mark.parametrize(
    ("call", "command"),
    [("listdir", "cat .e*"), ("lstat", "cat notes"), ("readlink", "cat notes"), ("stat", "cp a.py src")],
)
@pytest.mark.parametrize("number", [errno.EIO, errno.EMFILE, errno.ENOMEM])
def test_a_disk_that_cannot_tell_is_not_taken_for_an_empty_one(here, monkeypatch, call, command, number):
    def fail(*_, **__):
        raise OSError(number, os.strerror(number))

    with monkeypatch.context() as patched:
        patched.setattr(os, call, fail)
        with pytest.raises(ScriptTooComplex, match=os.strerror(number)):
            misjudged({"reads": ".env"}, [command], [], surroundings=here, disk=Disk())
