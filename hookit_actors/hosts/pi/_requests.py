"""Answering requests of the extension.

A request is a line `ID METHOD JSON`. The id stands outside the JSON, so that a request whose JSON cannot be read can
still be refused. Each line sent back is a JSON object with a `type`. That of a reply is "reply", and it has the
request's `id` and either a `result` or an `error`.
"""

import contextlib
import functools
import json
import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future

from hookit_actors import HookitError

Method = Callable[..., object]
_REQUEST_ID = re.compile(rb"\d{1,15}")


class ExtensionPipes:
    """Two file descriptors that lead to one client. They stay the caller's to close."""

    def __init__(self, read_fd: int, write_fd: int) -> None:
        self._read_fd = read_fd
        self._write_fd = write_fd
        self._write_lock = threading.Lock()

    def lines(self) -> Iterator[bytes]:
        """The client's lines, until it goes away."""
        with contextlib.suppress(ConnectionError), open(self._read_fd, "rb", closefd=False) as reader:
            for line in reader:
                if line.endswith(b"\n"):  # Otherwise the client died in the middle of it.
                    yield line

    def send(self, **message: object) -> None:
        """Write one message, from any thread. It waits while the client does not read, and is lost if that has gone."""
        unsent = memoryview(json.dumps(message).encode() + b"\n")
        with self._write_lock, contextlib.suppress(ConnectionError):
            while unsent:
                written = os.write(self._write_fd, unsent)
                unsent = unsent[written:]


def take_standard_streams() -> ExtensionPipes:
    """Keep stdin and stdout for the client, so that a custom actor's `print` or `input` cannot disturb it."""
    connection = ExtensionPipes(os.dup(0), os.dup(1))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return connection


def serve(connection: ExtensionPipes, methods: Mapping[str, Method]) -> None:
    """Answer requests until the client goes away. Whatever is wrong with one, it fails alone.

    Methods are called in the order of the requests, with the JSON's fields as keyword arguments. One that takes time
    returns a Future, and is answered when that is done.
    """
    for line in connection.lines():
        first_word, _, rest = line.partition(b" ")
        if _REQUEST_ID.fullmatch(first_word):
            _reply(connection, int(first_word), functools.partial(_call, methods, rest))
        else:
            connection.send(type="reply", id=None, error="a request is a line of the form ID METHOD JSON")


def _call(methods: Mapping[str, Method], request: bytes) -> object:
    name, _, body = request.partition(b" ")
    method = methods.get(name.decode())
    if method is None:
        raise HookitError(f"there is no method {name.decode()[:40]!r}")
    try:
        arguments = json.loads(body)
    except RecursionError as error:
        raise HookitError("the request is nested too deep") from error
    return method(**arguments)


def _reply(connection: ExtensionPipes, request_id: int, get_result: Callable[[], object]) -> None:
    try:
        result = get_result()
        if isinstance(result, Future):
            result.add_done_callback(lambda done: _reply(connection, request_id, done.result))
        else:
            connection.send(type="reply", id=request_id, result=result)
    except HookitError as error:
        connection.send(type="reply", id=request_id, error=str(error))
    except Exception as error:
        connection.send(type="reply", id=request_id, error=f"{type(error).__name__}: {error}")
