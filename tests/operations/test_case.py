"""Volumes that ignore case. They are simulated, by a `lstat` that finds a name under any spelling."""

import os

import pytest

from hookit_actors._operations import case
from hookit_actors._operations.disk import Disk
from hookit_actors._operations.match import match_from_json
from hookit_actors._operations.operation import Surroundings
from tests.operations.kit import effects, misjudged

PROTECTED = {"touches": [".env", "café.key", "./.pi/hookit.json", "./Secrets/**", "!*.example"]}
RESPELLED = ["cat .Env", "echo x > .PI/HOOKIT.JSON", "rm -r SECRETS", "cat CAFE\u0301.KEY", "cat $D/.ENV"]


@pytest.fixture
def here(tmp_path):
    for name in ("mounted", "plain"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "readme").touch()
    if (tmp_path / "PLAIN").exists():
        pytest.skip("the temporary folder's own volume ignores case")
    return lambda name: Surroundings(f"{tmp_path}/{name}", str(tmp_path), "/tmp", f"{tmp_path}/{name}")


@pytest.fixture
def mounted(here, monkeypatch):
    """A project whose volume ignores case, as a Mac's folder does when it is mounted in a container."""
    folder = here("mounted").cwd
    lstat = os.lstat

    def lstat_without_case(path, **options):
        before, mount, inside = os.fspath(path).partition(folder)
        return lstat(before + mount + inside.lower(), **options)

    monkeypatch.setattr(os, "lstat", lstat_without_case)
    return here("mounted")


@pytest.fixture
def on_a_mac(monkeypatch):
    def forget():
        case.system_ignores_case.cache_clear()
        match_from_json.cache_clear()

    with monkeypatch.context() as patched:
        patched.setattr(os.path, "exists", lambda path: os.path.lexists(os.fspath(path).lower()))
        forget()
        case.system_ignores_case()
    yield
    forget()


def test_paths_ignore_case_where_their_volume_does(mounted):
    misses = ["cat SECRETS/A.EXAMPLE", "cat ../plain/.Env"]
    assert misjudged(PROTECTED, RESPELLED, misses, surroundings=mounted, disk=Disk()) == []


def test_elsewhere_case_counts(here):
    assert misjudged(PROTECTED, ["cat .env"], RESPELLED, surroundings=here("plain"), disk=Disk()) == []


def test_without_the_disk_paths_go_by_the_system(on_a_mac):
    assert misjudged(PROTECTED, RESPELLED, ["cat .envoy"]) == []
    assert misjudged({"writes": ["/**", "!./**"]}, ["touch /A"], ["touch /HOME/ME/Shop/a"]) == []


def test_programs_ignore_case_where_the_system_does(on_a_mac):
    hits = ["RM -rf ~", "SUDO /BIN/Rm a", "rscript a", "Rscript a", "Git push"]
    assert misjudged({"runs": ["rm", "Rscript", "git push"]}, hits, ["git PUSH"]) == []
    assert effects("CD /a && RM b") == "d:b"


@pytest.mark.skipif(case.system_ignores_case(), reason="this system ignores case")
def test_elsewhere_a_program_has_one_spelling():
    assert misjudged({"runs": ["rm", "Rscript"]}, ["Rscript a"], ["RM -rf ~", "rscript a"]) == []
