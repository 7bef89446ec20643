"""The `unsaved-work` actor."""

from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

from hookit_actors import Decision, HookActor, Invocation
from hookit_actors.stock._threads import in_own_thread


class UnsavedWork(HookActor):
    """Fails a call whose git commands would throw uncommitted work away, or might. Give its Hook `"onFail": "ask"`."""

    def check_options(self, options: Mapping[str, Any]) -> None:
        if options:
            raise ValueError("unsaved-work takes no options")

    def decide(self, invocation: Invocation) -> Future[Decision]:
        from hookit_actors.stock._unsaved_work.calls import judge  # Most sessions never discard anything.

        return in_own_thread(lambda: judge(invocation))
