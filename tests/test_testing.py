import asyncio
from concurrent.futures import Future

import pytest

from hookit_actors import Decision, HookActor
from hookit_actors.stock import Budget
from hookit_actors.testing import adecide, decide, make_invocation
from tests.stock.kit import deferred


def test_the_testing_helpers_take_every_kind_of_answer():
    def actor(answer):
        return type("A", (HookActor,), {"decide": lambda *_: answer})()

    invocation = make_invocation()
    assert decide(actor(deferred(Decision.ok())), invocation).passed
    assert asyncio.run(adecide(actor(asyncio.sleep(0, Decision.fail("no"))), invocation)).reason == "no"
    with pytest.raises(TypeError, match="not a Decision"):
        decide(actor(True), invocation)
    with pytest.raises(TimeoutError):
        decide(actor(Future()), invocation, timeout=0.01)
    with pytest.raises(ValueError, match="max"):
        decide(Budget(), invocation)
