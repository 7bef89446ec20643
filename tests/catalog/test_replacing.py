"""An edit changes a file's text, and nothing else about it."""

import os
import threading

import pytest

from hookit_actors._catalog.replacing import replace_file


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_file_that_root_edits_stays_its_owners(tmp_path):
    path = tmp_path / "hookit.json"
    path.write_text("old")
    path.chmod(0o640)
    os.chown(path, 54321, 54322)
    replace_file(path, "new")
    status = path.stat()
    assert (path.read_text(), status.st_uid, status.st_gid, status.st_mode & 0o777) == ("new", 54321, 54322, 0o640)


def test_a_new_file_follows_the_umask(tmp_path):
    before = os.umask(0o077)
    try:
        replace_file(tmp_path / "new", "text")
    finally:
        os.umask(before)
    assert (tmp_path / "new").stat().st_mode & 0o777 == 0o600


def test_a_link_stays_a_link_and_the_longest_name_will_do(tmp_path):
    target = tmp_path / ("n" * 255)
    (tmp_path / "link").symlink_to(target)
    for text in ("made", "replaced"):
        replace_file(tmp_path / "link", text)
        assert ((tmp_path / "link").is_symlink(), target.read_text()) == (True, text)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=replace_file, args=(pipe, "text"), daemon=True).start()
    assert (pipe.read_text(), pipe.is_fifo()) == ("text", True)
