"""A part of a message is never taken for the whole."""

from hookit_actors._process import messages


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
