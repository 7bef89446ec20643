"""A request is sent again only if its server has not taken it, and no longer can."""

import socket

import pytest

from hookit_actors.hosts.agents._client import protocol
from hookit_actors.hosts.agents._client.link import ServerLink, Silence


class FailingOnce(socket.socket):
    """Its first read fails, whatever is waiting."""

    error = None

    def recv(self, size):
        error, self.error = self.error, None
        if error:
            raise error
        return super().recv(size)


@pytest.fixture
def connect(tmp_path):
    ours, server = socket.socketpair()
    stream = FailingOnce(fileno=ours.detach())

    def connect(error):
        stream.error = error
        return ServerLink(stream, str(tmp_path / "world")), server

    with stream, server:
        yield connect


def test_a_reset_does_not_hide_that_the_request_was_taken(connect):
    link, server = connect(ConnectionResetError)
    server.sendall(protocol.ALIVE)
    with pytest.raises(protocol.NoAnswer, match="ended before it had answered"):
        link.exchange(b"request")


def test_a_request_that_is_taken_just_at_the_timeout_counts_as_taken(connect):
    link, server = connect(TimeoutError)
    server.sendall(protocol.ALIVE)
    with pytest.raises(Silence) as silence:
        link.exchange(b"request")
    assert silence.value.was_taken


def test_after_a_reset_the_server_cannot_take_the_request(connect):
    link, server = connect(ConnectionResetError)
    assert link.exchange(b"request") is None
    with pytest.raises(BrokenPipeError):
        server.sendall(protocol.ALIVE)


def test_a_server_that_wakes_after_the_timeout_cannot_take_the_request(connect):
    link, server = connect(TimeoutError)
    with pytest.raises(Silence) as silence:
        link.exchange(b"request")
    assert not silence.value.was_taken
    with pytest.raises(BrokenPipeError):
        server.sendall(protocol.ALIVE)
