"""The `checkpoint` actor."""

import contextlib
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, InvalidStateError
from typing import TYPE_CHECKING, Any

from hookit_actors import Decision, HookActor, Invocation, ToolCall, ToolResult
from hookit_actors.stock._checkpoints import settings
from hookit_actors.stock._deadline import Deadline
from hookit_actors.stock._options import check, help_for

if TYPE_CHECKING:
    from hookit_actors.stock._checkpoints.calls import SessionNotes
    from hookit_actors.stock._checkpoints.pool import StorePool

# Shares of the Hook's timeout. Reading files stops at the first, which leaves time to record what has been read. The
# answer is given at the second even if the disk hangs, since a timeout would block the call.
_WORK_SHARE = 0.7
_ANSWER_SHARE = 0.9
_CLOSE_TIMEOUT_SECONDS = 2.0


class Checkpoints(HookActor):
    """Saves the project's uncommitted work before each tool call that could destroy it, for `hookit undo`.

    It fails only if it cannot save what the call is known to delete or overwrite, so give its Hook `"onFail": "ask"`.
    On `tool_result` it tells the user of older files that the call has deleted.
    """

    option_help = help_for(settings.RULES)
    runs_last = True
    needs_state_file = True

    def __init__(self) -> None:
        self._sessions: dict[str, SessionNotes] = {}
        self._stores: StorePool | None = None
        self._working: dict[threading.Thread, Deadline] = {}

    def check_options(self, options: Mapping[str, Any]) -> None:
        check(options, settings.RULES)

    def decide(self, invocation: Invocation) -> Decision | Future[Decision]:
        # Importing SQLite and the rest waits until a session uses this actor.
        from hookit_actors.stock._checkpoints.calls import AfterCall, BeforeCall, SessionNotes
        from hookit_actors.stock._checkpoints.pool import StorePool

        event = invocation.event
        if invocation.state_file is None:
            return Decision.ok()
        self._stores = self._stores or StorePool()
        deadline = Deadline(invocation.hook.timeout * _WORK_SHARE)
        work: AfterCall | BeforeCall
        if isinstance(event, ToolCall) and all(result.outcome == "pass" for result in invocation.earlier):
            memory = self._sessions.setdefault(invocation.session_id, SessionNotes(invocation.session_opened_at))
            work = BeforeCall(invocation, memory, self._stores, deadline)
        elif isinstance(event, ToolResult) and invocation.session_id in self._sessions:
            work = AfterCall(invocation, self._sessions[invocation.session_id], self._stores, deadline)
        else:
            return Decision.ok()
        return self._start(work.run, work.answer_so_far, deadline, invocation.hook.timeout * _ANSWER_SHARE)

    def session_closed(self, session_id: str) -> None:
        self._sessions.pop(session_id, None)

    def close(self) -> None:
        for thread, deadline in list(self._working.items()):
            deadline.cancel()
            thread.join(_CLOSE_TIMEOUT_SECONDS)
        if self._stores:
            self._stores.close()

    def _start(
        self, run: Callable[[], Decision], answer_so_far: Callable[[], Decision], deadline: Deadline, seconds: float
    ) -> Future[Decision]:
        """Each call has a thread of its own, so that one project's slow checkpoint delays no other."""
        answer: Future[Decision] = Future()

        def give(decide: Callable[[], Decision]) -> None:
            with contextlib.suppress(InvalidStateError):  # It was cancelled, or the other thread has answered.
                try:
                    decision = decide()
                except Exception as error:
                    answer.set_exception(error)
                else:
                    answer.set_result(decision)

        def work() -> None:
            give(run)
            timer.cancel()
            del self._working[thread]

        thread = threading.Thread(target=work, name="hookit-checkpoint", daemon=True)
        timer = threading.Timer(seconds, give, [answer_so_far])
        timer.daemon = True
        answer.add_done_callback(lambda _: deadline.cancel())
        self._working[thread] = deadline
        thread.start()
        timer.start()
        return answer
