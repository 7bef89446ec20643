"""A disk that fails is never taken for one with nothing on it."""

import errno
import os

import pytest

from hookit_actors.stock import _disk


def test_what_is_out_of_reach_is_nothing(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    for name in ("missing", "file/below", "loop/below", "x" * 5000, "nul\0"):
        assert not _disk.exists(f"{tmp_path}/{name}")
    assert _disk.exists(tmp_path / "loop")
    assert _disk.is_file(f"{tmp_path}/file")
    assert not _disk.is_folder(f"{tmp_path}/file")


@pytest.mark.parametrize("question", [_disk.exists, _disk.is_file, _disk.is_folder])
def test_a_failing_disk_raises(tmp_path, monkeypatch, question):
    def fail(*_, **__):
        raise OSError(errno.EIO, "injected")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="injected"):  # noqa: PT012
        patch.setattr(os, "stat", fail)
        question(str(tmp_path))
