"""Tasks in worker processes. A worker cannot import this module, so the tasks are built from the standard library."""

import math
import os
import signal
import time
from functools import partial
from queue import SimpleQueue
from types import SimpleNamespace

import psutil
import pytest

from hookit_actors._process import child, workers
from hookit_actors._process.jobs import JobOwner
from hookit_actors._process.runner import Runner
from hookit_actors._process.workers import TaskResult
from tests.support import alive, children, suspend, until

LARGE = 2**30


def task(run, prepare=int, size=0):
    return SimpleNamespace(run=run, prepare=prepare, size=size)


@pytest.fixture
def perform(runner):
    def perform(task, group=0):
        results = SimpleQueue()
        runner.workers.run(JobOwner((group, 0), math.inf), task, results.put)
        return results.get()

    return perform


@pytest.mark.parametrize("size", [0, LARGE])
def test_a_value_comes_back_and_the_worker_stays(perform, size):
    assert perform(task(partial(bytes, 5_000_000), size=size)) == TaskResult(bytes(5_000_000))
    until(lambda: perform(task(os.getpid, size=size)) == perform(task(os.getpid, size=size)))


def test_preparing_is_not_charged(perform):
    assert perform(task(partial(abs, -1), prepare=partial(time.sleep, 1.2))) == TaskResult(1)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(workers, "_RUN_SECONDS", 1.5)


@pytest.mark.slow
def test_a_task_that_runs_away_times_out(runner, perform):
    ending = perform(task(partial(sum, range(10**12))))
    assert (ending.cause, ending.detail) == ("timeout", "timed out after 1 s")
    assert [pool.backoff.restarts for pool in runner.workers.pools] == [0, 0]


@pytest.mark.slow
def test_time_without_the_processor_is_not_charged(perform):
    assert perform(task(partial(time.sleep, 1.6))) == TaskResult(None)


@pytest.mark.slow
def test_a_task_that_hangs_times_out(impatient, runner, perform):
    ending = perform(task(partial(time.sleep, 100)))
    assert (ending.cause, "for the disk or the processor" in ending.detail) == ("timeout", True)
    assert [pool.backoff.restarts for pool in runner.workers.pools] == [0, 0]


@pytest.mark.slow
def test_a_worker_that_its_own_timer_cannot_end_is_given_up(impatient, perform):
    assert perform(task(partial(signal.raise_signal, signal.SIGSTOP))).cause == "timeout"


@pytest.mark.slow
def test_a_worker_that_will_not_die_holds_up_nothing(impatient, perform, monkeypatch):
    pid = perform(task(os.getpid, size=LARGE)).value
    with monkeypatch.context() as patched:
        patched.setattr(child.os, "kill", lambda *_: None)
        assert perform(task(partial(signal.raise_signal, signal.SIGSTOP), size=LARGE)).cause == "timeout"
        assert perform(task(int, size=LARGE)) == TaskResult(0)
    assert alive(pid)
    os.kill(pid, signal.SIGKILL)


def test_preparing_has_a_limit(monkeypatch, request):
    monkeypatch.setattr(workers, "_PREPARE_SECONDS", 0.2)
    perform = request.getfixturevalue("perform")
    assert perform(task(int, prepare=partial(time.sleep, 100), size=LARGE)).cause == "timeout"


@pytest.mark.parametrize(
    ("run", "detail"),
    [
        (partial(int, "a secret"), "met an internal error: ValueError"),
        (partial(bytearray, 2**40), "met an internal error: MemoryError"),
        (partial(memoryview, b"cannot be pickled"), "met an internal error: TypeError"),
        (partial(os._exit, 0), "was lost with the process that worked on it"),
    ],
)
def test_a_task_that_fails_gives_an_ending_and_the_next_runs(perform, caplog, run, detail):
    ending = perform(task(run))
    assert (ending.cause, ending.detail, "secret" in caplog.text) == ("error", detail, False)
    assert perform(task(int)) == TaskResult(0)


def test_a_task_that_cannot_be_sent_gives_an_ending(perform):
    assert perform(task(lambda: 0)).cause == "error"


def test_a_task_that_a_quick_worker_drops_starts_over(runner, perform):
    worker = until(
        lambda: (pid := perform(task(os.getpid)).value) != perform(task(os.getpid, size=LARGE)).value and pid
    )
    suspend(worker)
    results = SimpleQueue()
    runner.workers.run(JobOwner((0, 0), math.inf), task(os.getpid), results.put)
    until(lambda: runner.workers.pools[0].slots.shares.held)
    os.kill(worker, signal.SIGKILL)
    assert results.get().value != worker


def test_a_worker_whose_first_message_cannot_be_sent_still_ends(runner, perform, monkeypatch):
    def send(*_):
        raise MemoryError

    with monkeypatch.context() as patched:
        patched.setattr(child.Channel, "send", send)
        assert perform(task(int)).cause == "error"
    (pid,) = children(os.getpid(), " worker_process ")
    runner.close()
    until(lambda: not alive(pid))


@pytest.mark.slow
def test_a_group_that_used_up_a_quick_worker_skips_the_quick_pool_for_a_while(perform, monkeypatch):
    monkeypatch.setattr(workers, "_SLOWED_SECONDS", 3)
    if (own := os.nice(0)) >= 5:
        pytest.skip("the lanes are told apart by their priority")
    niceness = task(partial(os.nice, 0))
    perform(task(partial(time.sleep, 0.3)), group=1)
    assert perform(niceness, group=1) == TaskResult(5)
    until(lambda: perform(niceness, group=2) == TaskResult(own))
    until(lambda: perform(niceness, group=1) == TaskResult(own))


def test_an_idle_worker_ends_and_a_busy_one_does_not(runner, perform, monkeypatch):
    monkeypatch.setattr(workers, "_IDLE_SECONDS", 0.2)
    assert perform(task(partial(time.sleep, 0.5), size=LARGE)) == TaskResult(None)
    pid = perform(task(os.getpid, size=LARGE)).value
    until(lambda: not alive(pid))
    assert perform(task(int, size=LARGE)) == TaskResult(0)
    assert [pool.backoff.restarts for pool in runner.workers.pools] == [0, 0]


def test_a_runner_that_cannot_be_built_keeps_no_descriptors(monkeypatch):
    def dumps(_):
        raise MemoryError

    before = psutil.Process().num_fds()
    monkeypatch.setattr(workers.pickle, "dumps", dumps)
    with pytest.raises(MemoryError):
        Runner({}, 1)
    assert psutil.Process().num_fds() <= before
