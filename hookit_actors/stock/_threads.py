"""Deciding away from the actor's own thread, which all sessions share."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

from hookit_actors import Decision


def decide_in_thread(decide: Callable[[], Decision]) -> Future[Decision]:
    """For work on a disk that may hang. A pool would fill up with such threads, and keep Python from exiting."""
    answer: Future[Decision] = Future()

    def work() -> None:
        if not answer.set_running_or_notify_cancel():
            return
        try:
            answer.set_result(decide())
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=work, name="hookit-decision", daemon=True).start()
    return answer
