import json
import os
from concurrent.futures import Future

import pytest

from hookit_actors import CatalogError, EngineError, EventError
from hookit_actors.hosts._jsonrpc import Connection, Dispatcher, by_keywords

ERRORS = {"catalog": CatalogError(["a", "b"]), "engine": EngineError("c"), "event": EventError("d"), "own": KeyError(1)}


def request(id, method="echo", **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def notification(method="echo", **params):
    return {"jsonrpc": "2.0", "method": method, "params": params}


def fail(kind):
    raise ERRORS[kind]


@pytest.fixture
def replies_to(tmp_path):
    later = Future()
    methods = {
        "echo": lambda request: request.params,
        "fail": by_keywords(fail),
        "wait": lambda _: later,
        "release": lambda _: later.set_result("late"),
        "odd": lambda _: object(),
    }

    def replies_to(*messages):
        lines = [each if isinstance(each, bytes) else json.dumps(each).encode() for each in messages]
        (tmp_path / "in").write_bytes(b"\n".join(lines))
        with open(tmp_path / "in") as reader, open(tmp_path / "out", "w") as writer:  # noqa: SIM117
            with Connection(reader.fileno(), writer.fileno()) as connection:
                dispatcher = Dispatcher(connection, methods)
                dispatcher.serve()
                dispatcher.wait_until_answered()
        return [json.loads(line) for line in (tmp_path / "out").read_text().splitlines()]

    return replies_to


def test_replies_come_as_requests_finish(replies_to):
    replies = replies_to(request(1, "wait"), request("two", text="\ud800\n\u2028"), notification("release"))
    assert replies == [
        {"jsonrpc": "2.0", "id": "two", "result": {"text": "\ud800\n\u2028"}},
        {"jsonrpc": "2.0", "id": 1, "result": "late"},
    ]


def with_value(value):
    """A request whose own id comes last, after some that are not its own."""
    return b'{"params": {"id": 1, "text": "\\"id\\": 2 }", "x": ' + value + b'}, "method": "echo", "id": "mine"}'


@pytest.mark.parametrize(
    ("message", "id", "code", "words"),
    [
        (b"ping", None, -32700, "is not JSON"),
        (b'{"jsonrpc": "2.0",', None, -32700, "on one line"),
        (with_value(b"[" * 100_000 + b"]" * 100_000), "mine", -32700, "nested too deep"),
        (with_value(b"9" * 5000), "mine", -32700, "digits"),
        (with_value(b'{"a": 1, "b": 2, "b": 3}'), "mine", -32700, '"b" is a duplicate key'),
        (with_value(b"NaN"), "mine", -32700, "NaN is not a JSON value"),
        (with_value(b'"\xff"'), "mine", -32700, "utf-8"),
        ([], None, -32600, "must be an object"),
        (1, None, -32600, "must be an object"),
        ({"id": 1, "method": "echo"}, 1, -32600, '"jsonrpc": "2.0"'),
        ({"jsonrpc": "2.0", "method": 1}, None, -32600, '"method"'),
        (request(True), None, -32600, "a string or a number"),
        (b'{"jsonrpc": "2.0", "method": "echo", "id": 1e999}', None, -32600, "a string or a number"),
        (request(1, "ecko"), 1, -32601, 'did you mean "echo"'),
        (request(1) | {"params": [1]}, 1, -32602, "under its name"),
        (request(1, "fail", kind="event"), 1, -32602, "d"),
        (request(1, "fail", kind="catalog"), 1, 1, "a\nb"),
        (request(1, "fail", kind="engine"), 1, 2, "c"),
        (request(1, "fail", kind="own"), 1, -32603, "KeyError"),
        (request(1, "odd"), 1, -32603, "not JSON serializable"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_fails_alone(replies_to, message, id, code, words):
    refusal, other = replies_to(message, request(2))
    assert (refusal["id"], refusal["error"]["code"]) == (id, code)
    assert words in refusal["error"]["message"]
    assert other["result"] == {}


def test_a_byte_order_mark_blank_lines_and_carriage_returns_do_not_count(replies_to):
    line = json.dumps(request(1, text="é"), ensure_ascii=False).encode()
    assert replies_to(b"\xef\xbb\xbf" + line + b"\r", b"\r", b"", line) == replies_to(line, line)


def test_a_batch_gets_one_reply_without_its_notifications(replies_to):
    (replies,) = replies_to([request(1, "wait"), 5, notification(), request(2)], [notification("release")])
    assert [(reply["id"], "error" in reply) for reply in replies] == [(None, True), (2, False), (1, False)]


def test_a_notification_that_fails_is_logged(replies_to, caplog):
    assert replies_to(notification("fail", kind="engine")) == []
    assert caplog.messages == ['"fail" failed, and has no id to reply to: c']


def test_no_reply_is_waited_for_once_the_client_has_gone(tmp_path):
    (tmp_path / "in").write_text(json.dumps(request(1, "wait")))
    client_end, write_fd = os.pipe()
    never = Future()
    with open(tmp_path / "in") as reader, Connection(reader.fileno(), write_fd) as connection:
        dispatcher = Dispatcher(connection, {"wait": lambda _: never})
        dispatcher.serve()
        assert not connection.is_abandoned()
        os.close(client_end)
        dispatcher.wait_until_answered()
    os.close(write_fd)
    assert not never.done()
