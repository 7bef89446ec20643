"""The `ask` actor."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from typing import Any

from hookit_actors import Decision, HookActor, Invocation
from hookit_actors.stock._options import Rule, check, help_for
from hookit_actors.stock._threads import in_own_thread

Approval = bool | Future[bool] | Awaitable[bool]
_RULES: dict[str, Rule] = {"question": (lambda value: isinstance(value, str) and bool(value.strip()), "some text")}


class Ask(HookActor):
    """Asks a person through the host's `callback(question, invocation)`. Only the answer `True` passes.

    The callback may block, return a Future or be `async def`. Without one, the Hook fails.
    """

    option_help = help_for(_RULES)

    def __init__(self, callback: Callable[[str, Invocation], Approval] | None = None) -> None:
        self._callback = callback

    def check_options(self, options: Mapping[str, Any]) -> None:
        check(options, _RULES)

    async def decide(self, invocation: Invocation) -> Decision:
        import asyncio

        callback = self._callback
        if callback is None:
            return Decision.fail("it needs a person's approval, and this host has no way to ask")
        if any(result.outcome != "pass" for result in invocation.earlier):
            return Decision.fail("nobody was asked, since an earlier Hook had already failed")
        question = invocation.options.get("question") or invocation.hook.description or invocation.hook.ref
        answer: object
        if inspect.iscoroutinefunction(callback):
            answer = callback(question, invocation)
        else:
            answer = in_own_thread(lambda: callback(question, invocation))
        while isinstance(answer, Future) or inspect.isawaitable(answer):
            answer = await (asyncio.wrap_future(answer) if isinstance(answer, Future) else answer)
        return Decision.ok() if answer is True else Decision.fail("the person who was asked did not approve")
