"""Calling the method that each request names, and replying as each one finishes."""

import functools
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any

from hookit_actors._model.faults import logger
from hookit_actors._model.text import printable, quoted, suggestion
from hookit_actors.hosts._jsonrpc import messages
from hookit_actors.hosts._jsonrpc.connection import Connection
from hookit_actors.hosts._jsonrpc.messages import ErrorCode, ProtocolError, RpcRequest

Method = Callable[[RpcRequest], object]
"""Returns the result. One that takes time returns a Future of it instead, so that it holds up no other request."""

Methods = Mapping[str, Method]
_Respond = Callable[[str | None], None]  # takes a request's reply, or None for a notification, which has none
_ABANDONED_CHECK_SECONDS = 0.05


def by_keywords(function: Callable[..., object]) -> Method:
    """The Method that passes the request's params as keyword arguments."""
    return lambda request: function(**request.params)


class Dispatcher:
    """Methods are called in the order of the requests. Whatever is wrong with a request, it fails alone."""

    def __init__(self, connection: Connection, methods: Methods) -> None:
        self._connection = connection
        self._methods = methods
        self._unanswered_lines = 0
        self._answered = threading.Condition()

    def serve(self) -> None:
        """Take requests until the client sends no more. Some may still be under way then."""
        for line in self._connection.lines():
            with self._answered:
                self._unanswered_lines += 1
            self._take_line(line)

    def wait_until_answered(self) -> None:
        """Return once every request has its reply, or nobody is left to read them."""
        with self._answered:
            while self._unanswered_lines and not self._connection.is_abandoned():
                self._answered.wait(_ABANDONED_CHECK_SECONDS)

    def _take_line(self, line: bytes) -> None:
        try:
            parsed = messages.parse(line)
        except ProtocolError as error:
            self._answer_line(messages.error_reply(error.request_id, error))
            return
        if isinstance(parsed, list) and parsed:
            batch = _BatchReplies(len(parsed), self._answer_line)
            for message in parsed:
                self._take_request(message, batch.add)
        else:
            self._take_request(parsed, self._answer_line)

    def _answer_line(self, reply: str | None) -> None:
        if reply is not None:
            self._connection.send(reply)
        with self._answered:
            self._unanswered_lines -= 1
            self._answered.notify()

    def _take_request(self, message: Any, respond: _Respond) -> None:
        _reply(message, functools.partial(self._call, message), respond)

    def _call(self, message: Any) -> object:
        request = messages.read_request(message)
        method = self._methods.get(request.method)
        if method is None:
            hint = suggestion(request.method, self._methods)
            raise ProtocolError(ErrorCode.METHOD_NOT_FOUND, f"there is no method {quoted(request.method)}{hint}")
        return method(request)


def _reply(message: Any, get_result: Callable[[], object], respond: _Respond) -> None:
    is_notification = messages.is_notification(message)
    try:
        result = get_result()
        if isinstance(result, Future):
            result.add_done_callback(lambda done: _reply(message, done.result, respond))
            return
        reply = messages.result_reply(messages.id_of(message), result)
    except Exception as error:
        reply = messages.error_reply(messages.id_of(message), error)
        if is_notification:
            logger.warning("%s failed, and has no id to reply to: %s", quoted(message["method"]), printable(error))
    respond(None if is_notification else reply)


class _BatchReplies:
    """Collects the replies to an array of requests, which go back as one array."""

    def __init__(self, size: int, respond: _Respond) -> None:
        self._size = size
        self._respond = respond
        self._replies: list[str | None] = []
        self._lock = threading.Lock()

    def add(self, reply: str | None) -> None:
        with self._lock:
            self._replies.append(reply)
            if len(self._replies) < self._size:
                return
        given = [reply for reply in self._replies if reply is not None]
        self._respond(f"[{','.join(given)}]" if given else None)
