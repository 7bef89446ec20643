"""Handing Effects to the host."""

import asyncio
import threading

import pytest

from hookit_actors import adeliver, deliver
from tests.support import CALL, hook

INTERRUPT = {"type": "interrupt", "outcome": ["pass", "block"]}


@pytest.mark.parametrize("asynchronous", [False, True])
def test_effects_are_delivered_in_order_whatever_fails(session_of, caplog, asynchronous):
    outcome = session_of(a=hook(action=INTERRUPT), b=hook(action=INTERRUPT), c=hook(action=INTERRUPT)).evaluate(CALL)
    seen = []

    def handle(effect):
        seen.append((effect.hook_ref, threading.current_thread()))
        if effect.hook_ref == "local/b":
            raise OSError("PAYLOAD".lower())

    async def ahandle(effect):
        await asyncio.sleep(0)
        handle(effect)

    (failure,) = asyncio.run(adeliver(outcome, ahandle)) if asynchronous else deliver(outcome, handle)
    assert seen == [(f"local/{name}", threading.current_thread()) for name in "abc"]
    assert "local/b" in str(failure)
    assert "local/b" in caplog.text
    assert "payload" not in caplog.text


def test_an_async_handler_is_not_dropped_in_silence(session_of):
    (failure,) = deliver(session_of(a=hook(action=INTERRUPT)).evaluate(CALL), lambda _: asyncio.sleep(0))
    assert "adeliver" in str(failure)
