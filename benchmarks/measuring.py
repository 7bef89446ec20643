"""Measurements that several benchmarks take."""

import contextlib
import math
from collections.abc import Callable, Iterable

import psutil


def over_processes(pid: int, measure: Callable[[psutil.Process], float]) -> float:
    """The sum over a process and its living descendants."""
    root, total = psutil.Process(pid), 0.0
    for process in (root, *root.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
            total += measure(process)
    return total


def cpu_seconds(pid: int) -> float:
    """With that of its descendants, living or reaped."""
    return over_processes(pid, lambda process: sum(process.cpu_times()[:4]))


def percentiles(values: Iterable[float]) -> dict[int, float]:
    """The 50th and the 99th, by nearest rank."""
    ordered = sorted(values)
    return {rank: ordered[math.ceil(len(ordered) * rank / 100) - 1] for rank in (50, 99)}
