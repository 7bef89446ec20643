"""A CachedDisk gives a Disk's answer, or none."""

import contextlib
import itertools
import os

import pytest

from hookit_actors import ToolCall
from hookit_actors._operations.cached_disk import CachedDisk, NotCached
from hookit_actors._operations.disk import Disk
from tests.support import hook, until


def test_it_never_disagrees_with_the_disk(tmp_path):
    tmp_path = tmp_path.resolve()
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    (tmp_path / "link").symlink_to("/usr/bin")
    (tmp_path / "dangling").symlink_to("nowhere")
    (tmp_path / "folder/link").symlink_to("../file")
    names = ["folder", "file", "link", "dangling", "missing", "..", ".", "", "nul\0", "\ud800"]
    before, answered = len(os.listdir("/dev/fd")), set()
    for parts in itertools.product(names, repeat=3):
        path = "/".join([str(tmp_path), *parts])
        for question in ("resolve", "is_folder", "exists"):
            expected = getattr(Disk(), question)(path)
            with contextlib.suppress(NotCached):
                assert getattr(CachedDisk(), question)(path) == expected, (question, parts)
                answered.add(parts)
    assert len(os.listdir("/dev/fd")) == before
    if not answered:
        pytest.skip("this system cannot look a path up in its cache alone")
    assert ("folder", "..", "file") in answered


def test_it_follows_the_links_that_the_kernel_has_in_memory(tmp_path):
    tmp_path = tmp_path.resolve()
    (tmp_path / "folder").mkdir()
    (tmp_path / "link").symlink_to("folder")
    try:
        CachedDisk().resolve("/")
    except NotCached:
        pytest.skip("this system cannot look a path up in its cache alone")

    def resolved():
        (tmp_path / "link/missing").exists()  # which fills the cache, and brings the link's access time up to date
        with contextlib.suppress(NotCached):
            return CachedDisk().resolve(f"{tmp_path}/link/missing")

    assert until(resolved) == f"{tmp_path}/folder/missing"


def test_a_link_is_seen_as_soon_as_it_is_made(session_of, tmp_path):
    session, call = session_of(a=hook("false", match={"reads": ".env"})), ToolCall("read", {"path": "notes"})
    assert all(session.evaluate(call).passed for _ in range(3))
    (tmp_path / "notes").symlink_to(".env")
    assert not session.evaluate(call).passed


def test_a_missing_device_needs_no_worker_but_a_link_among_them_does():
    try:
        CachedDisk().resolve("/")
    except NotCached:
        pytest.skip("this system cannot look a path up in its cache alone")
    assert CachedDisk().resolve("/dev/tcp") == "/dev/tcp"
    with pytest.raises(NotCached):
        CachedDisk().resolve("/dev/stdin")


@pytest.mark.parametrize("name", ["...", "main..HEAD"])
def test_dots_in_a_name_need_no_worker(name):
    try:
        CachedDisk().resolve("/")
    except NotCached:
        pytest.skip("this system cannot look a path up in its cache alone")
    assert CachedDisk().resolve(f"/dev/{name}") == f"/dev/{name}"
