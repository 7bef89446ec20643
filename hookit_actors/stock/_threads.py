"""Working away from the actor's own thread, which all sessions share."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def in_own_thread(call: Callable[[], T]) -> Future[T]:
    """For a person or a disk that may never answer. A pool would fill up with such calls, and keep Python from exiting.

    If the Future is cancelled while the call runs, so is a Future that the call returns.
    """
    result: Future[T] = Future()

    def run() -> None:
        try:
            answer = call()
        except BaseException as error:
            if result.set_running_or_notify_cancel():
                result.set_exception(error)
        else:
            if result.set_running_or_notify_cancel():
                result.set_result(answer)
            elif isinstance(answer, Future):
                answer.cancel()

    threading.Thread(target=run, name="hookit-decision", daemon=True).start()
    return result
