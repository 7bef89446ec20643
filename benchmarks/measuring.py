"""Measurements that several benchmarks take."""

import contextlib
import math
from collections.abc import Callable, Iterable

import psutil

MIB = 2**20


def over_processes(pid: int, measure: Callable[[psutil.Process], float]) -> float:
    """The sum over a process and its living descendants."""
    root = psutil.Process(pid)
    total = 0.0
    for process in (root, *root.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
            total += measure(process)
    return total


def _own_and_reaped_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system + times.children_user + times.children_system


def cpu_seconds(pid: int) -> float:
    """The CPU time of a process and of its descendants, living or reaped."""
    return over_processes(pid, _own_and_reaped_seconds)


def percentiles(values: Iterable[float]) -> dict[int, float]:
    """The 50th and the 99th, by nearest rank."""
    ordered = sorted(values)
    return {rank: ordered[math.ceil(len(ordered) * rank / 100) - 1] for rank in (50, 99)}
