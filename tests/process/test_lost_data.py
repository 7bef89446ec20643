"""A part of a message or of a script is never taken for the whole."""

import os

import pytest

from hookit_actors._process import messages, shells
from hookit_actors._process.messages import Command


def test_output_whose_message_is_lost_fails_its_command(run, monkeypatch):
    decode = messages.decode

    def lose_stdout(data):
        message = decode(data)
        if isinstance(message, messages.StdoutChunk):
            raise MemoryError
        return message

    with monkeypatch.context() as patched:
        patched.setattr(messages, "decode", lose_stdout)
        ending = run("echo new", stdout_limit=100)
    assert (ending.code, ending.cause) == (None, "error")
    assert run("echo new", stdout_limit=100).stdout == "new\n"


def test_a_spare_that_is_given_most_of_its_script_runs_none_of_it(tmp_path, monkeypatch):
    pool = shells.Shells({})
    if not pool.add_spare():
        pytest.skip("this /bin/sh always starts afresh")
    pids = []
    write = os.write
    with monkeypatch.context() as patched:
        patched.setattr(os, "write", lambda descriptor, data: write(descriptor, data[:-1]))
        spare = pool.start_spare(Command(b": > ran", {}, 60), os.fsencode(tmp_path), {}, pids.append)
    os.waitpid(pids[0], 0)
    assert spare is None
    assert not (tmp_path / "ran").exists()
