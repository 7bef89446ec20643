import time

import pytest

from hookit_actors._cli.benchmarking.load import Sample, offer, summarize
from tests.support import CALL, hook


def samples(latency_of, *, rate=100, count=200, fault=lambda _: None):
    return [Sample(number / rate, latency_of(number), fault(number)) for number in range(count)]


def test_a_hook_that_is_only_slow_is_no_overload():
    step = summarize(samples(lambda _: 3.0), 100)
    assert (step.achieved, step.p50, step.is_held) == (pytest.approx(100), 3.0, True)
    assert summarize(samples(lambda number: 2.0 if number % 40 == 20 else 0.001), 100).is_held


def test_an_engine_that_falls_behind_achieves_its_own_rate():
    step = summarize(samples(lambda number: number / 40 - number / 100), 100)
    assert (step.achieved, step.is_held) == (pytest.approx(40), False)
    assert (step.p50, step.p99) == pytest.approx((99.5 * 0.015, 197.01 * 0.015))


def test_events_that_fail_closed_are_not_achieved():
    step = summarize(samples(lambda _: 0.001, fault=lambda number: "refused" if number % 2 else None), 100)
    assert (step.achieved, step.faults, step.is_held) == (pytest.approx(50), {"refused": 100}, False)


def test_a_stall_counts_for_every_event_that_was_planned_during_it(session_of):
    session = session_of()
    stalls = [0.3]

    def submit():
        if stalls:
            time.sleep(stalls.pop())
        return session.submit(CALL)

    taken = offer(submit, rate=100, count=100)
    assert len(taken) > 1
    assert all(sample.planned + sample.latency >= 0.3 for sample in taken)


def test_a_rate_that_cannot_be_sent_is_given_up(session_of):
    session = session_of()
    assert 2 <= len(offer(lambda: session.submit(CALL), rate=1e9, count=10**8)) < 10**6


@pytest.mark.parametrize(
    ("entry", "is_closed", "fault"),
    [
        (hook("false"), False, None),
        (hook("sleep 60", timeout=0.01), False, "local/h gave no answer (timeout)"),
        (hook("true"), True, "the Engine could not evaluate them"),
    ],
)
def test_a_no_is_no_fault(session_of, entry, is_closed, fault):
    session = session_of(h=entry)
    if is_closed:
        session.close()
    assert {sample.fault for sample in offer(lambda: session.submit(CALL), rate=100, count=2)} == {fault}
