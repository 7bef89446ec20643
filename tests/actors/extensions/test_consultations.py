"""An actor's cap on its open decisions."""

from concurrent.futures import Future

import pytest

from hookit_actors import Decision, Engine, EngineError, HookActor
from tests.support import CALL, catalog, codes, hook, until


class Service(HookActor):
    def __init__(self, futures, max_open=4):
        self.futures = futures
        self.max_open = max_open

    def decide(self, invocation):
        self.futures.append(Future())
        return self.futures[-1]


def test_the_rest_wait_their_turn():
    futures = []
    with Engine(actors={"service": lambda: Service(futures)}) as engine:
        pending = [engine.session(catalog(a=hook(None, actor="service", timeout=60))).submit(CALL) for _ in range(20)]
        for answered in range(20):
            opened = min(answered + 4, 20)
            until(lambda n=opened: len(futures) >= n and engine.stats().inboxes['actor "service"'] == 20 - n)
            assert len(futures) == opened
            futures[answered].set_result(Decision.ok())
        assert all(each.result() for each in pending)


def test_a_decision_that_times_out_or_is_aborted_gives_up_its_place():
    futures = []
    with Engine(actors={"service": lambda: Service(futures, max_open=1)}) as engine:
        session = engine.session(catalog(a=hook(None, actor="service", timeout=0.05)))
        assert [codes(session.evaluate(CALL)) for _ in range(2)] == [["timeout"]] * 2
        patient = engine.session(catalog(a=hook(None, actor="service", timeout=60)))
        holder = patient.submit(CALL)
        until(lambda: len(futures) == 3)
        for each in (patient.submit(CALL), holder):
            each.abort()
            assert codes(each.result()) == ["aborted"]
        assert codes(session.evaluate(CALL)) == ["timeout"]


@pytest.mark.parametrize("cap", [0, 1.5, True])
def test_a_bad_cap_is_named(cap):
    with pytest.raises(EngineError, match="max_open"):
        Engine(actors={"service": lambda: Service([], cap)})
