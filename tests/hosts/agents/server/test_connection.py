"""When a connection tells its client that the server is alive."""

import socket

import pytest

from hookit_actors.hosts.agents._client import protocol
from hookit_actors.hosts.agents._server import connection


@pytest.fixture
def ends():
    client, server = socket.socketpair()
    with client, server:
        client.setblocking(False)
        yield client, connection.ClientConnection(server)


def test_a_thread_that_is_stuck_sends_no_more_signs_of_life(ends, monkeypatch):
    client, served = ends
    served.send_sign_of_life()
    monkeypatch.setattr(connection, "_STEP_TIMEOUT_SECONDS", -1)
    served.send_sign_of_life()
    assert client.recv(10) == protocol.ALIVE


def test_a_client_that_does_not_read_holds_up_nobody(ends):
    client, served = ends
    for _ in range(20_000):  # More than the socket holds.
        served.send_sign_of_life()
    assert set(client.recv(10)) == set(protocol.ALIVE)


def test_nothing_follows_the_answer(ends):
    client, served = ends
    served.answer(b"yes")
    served.send_sign_of_life()
    served.fail("too late")
    assert client.recv(100) == protocol.ANSWER + b"yes" + protocol.END
