"""Has a scenario's contenders take turns, and measures each with all its processes."""

import contextlib
import json
import os
import re
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import psutil

from benchmarks.measuring import cpu_seconds, over_processes
from benchmarks.work import Job, Json

_HERE = Path(__file__).parent
# The same small environment for all, since its size adds to every spawn.
_ENVIRONMENT = {name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ}


def _peak_bytes(process: psutil.Process) -> int:
    if sys.platform != "linux":
        return process.memory_info().rss
    found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0


def _machine_seconds() -> tuple[float, float]:
    """CPU time that a hypervisor withheld from this machine, and the time that it ran."""
    times = psutil.cpu_times()
    return getattr(times, "steal", 0.0), times.user + times.system


class _Contender:
    def __init__(self, job: Job, stack: contextlib.ExitStack) -> None:
        python = [sys.executable, "-m", "benchmarks.contender"]
        command = ["node", str(_HERE / "node_exec.js")] if job.contender == "node" else python
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        self._process = stack.enter_context(subprocess.Popen(command, cwd=_HERE.parent, env=_ENVIRONMENT, **pipes))
        self.job = job
        self._rounds: list[Json] = []
        self._spent: list[list[float]] = []
        self._ask(job._asdict())
        if job.warm_up:
            self._ask({})

    def play(self) -> None:
        before = cpu_seconds(self._process.pid), *_machine_seconds()
        self._rounds.append(self._ask({}))
        after = cpu_seconds(self._process.pid), *_machine_seconds()
        self._spent.append([now - then for now, then in zip(after, before, strict=True)])

    def summary(self) -> Json:
        samples = sorted(sample for each in self._rounds for sample in each["samples"])
        cpu, stolen, ran = map(sum, zip(*self._spent, strict=True))
        return {
            "events": len(samples),
            "p50_ms": statistics.median(samples) * 1000,
            "p99_ms": samples[len(samples) * 99 // 100] * 1000,
            "events_per_second": statistics.median(len(each["samples"]) / each["seconds"] for each in self._rounds),
            "cpu_ms_per_event": cpu / len(samples) * 1000,
            "steal": stolen and stolen / (stolen + ran),
            "peak_mib": over_processes(self._process.pid, _peak_bytes) / 2**20,
            **{key: value for key, value in self._rounds[0].items() if key not in ("samples", "seconds")},
        }

    def _ask(self, message: Json) -> Json:
        self._process.stdin.write(json.dumps(message).encode() + b"\n")
        self._process.stdin.flush()
        return json.loads(self._process.stdout.readline() or sys.exit(f"{self.job.contender} failed"))


def compete(jobs: dict[str, Job], progress: Callable[[], object]) -> dict[str, Json]:
    with contextlib.ExitStack() as stack:
        contenders = {label: _Contender(job, stack) for label, job in jobs.items()}
        for number in range(max(job.rounds for job in jobs.values())):
            for contender in list(contenders.values())[:: -1 if number % 2 else 1]:
                if number < contender.job.rounds:
                    contender.play()
                    progress()
        return {label: contender.summary() for label, contender in contenders.items()}
