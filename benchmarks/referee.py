"""Has a scenario's contenders take turns, and measures each with all its processes."""

import contextlib
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import places, project
from benchmarks.job import Job, Json
from benchmarks.measuring import MIB, cpu_seconds, over_processes, percentiles

Figures = dict[str, float]

# This checkout comes last on the path, so that its package does not hide the last release's.
_START = "import sys; sys.path.append(sys.argv[1]); from benchmarks.contenders.process import main; main()"


class _Clocks(NamedTuple):
    contender: float
    """The CPU seconds of the contender's processes."""

    machine: float
    """The CPU seconds of the whole machine."""

    stolen: float
    """The CPU seconds that a hypervisor withheld from the machine."""


def _peak_bytes(process: psutil.Process) -> int:
    if sys.platform != "linux":
        return process.memory_info().rss
    found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0


def _command(job: Job) -> list[str | Path]:
    script = places.ROOT / "benchmarks" / "contenders" / job.contender
    if script.name == "safety_net.js":
        return [places.safety_net_node(), script, places.SAFETY_NET]
    if script.suffix == ".js":
        return ["node", script]
    python = places.LAST_RELEASE / ".venv" / "bin" / "python" if job.last_release else sys.executable
    if job.gil is not None:
        return [places.FREE_THREADED / "bin" / "python", "-X", f"gil={job.gil:d}", "-c", _START, places.ROOT]
    return [python, "-c", _START, places.ROOT]


class _Contender:
    def __init__(self, label: str, job: Job, stack: contextlib.ExitStack) -> None:
        self.job = job
        self._label = label
        self._rounds: list[Json] = []
        self._spent: list[_Clocks] = []
        self._server_pid: int | None = None
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hookit-bench-"))).resolve()
        # The same small environment for all, since its size adds to every spawn.
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}
        process = subprocess.Popen(
            _command(job), cwd=project.create(home), env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._process = stack.enter_context(process)
        self._ask(job._asdict())
        if job.warm_up:
            self._play_round()

    def play(self) -> None:
        before = self._clocks()
        self._rounds.append(self._play_round())
        after = self._clocks()
        self._spent.append(_Clocks(*(now - then for now, then in zip(after, before, strict=True))))

    def summary(self) -> Figures:
        samples = [sample for each in self._rounds for sample in each["samples"]]
        spent = _Clocks(*map(sum, zip(*self._spent, strict=True)))
        figures = {
            "events": len(samples),
            "p50_ms": statistics.median(samples) * 1000,
            "mean_ms": statistics.fmean(samples) * 1000,
            "p99_ms": percentiles(samples)[99] * 1000,
            "events_per_second": statistics.median(len(each["samples"]) / each["seconds"] for each in self._rounds),
            "cpu_ms_per_event": spent.contender / len(samples) * 1000,
            "steal": spent.stolen / (spent.stolen + spent.machine) if spent.stolen else 0.0,
            "peak_mib": sum(over_processes(pid, _peak_bytes) for pid in self._pids()) / MIB,
        }
        for name in self._rounds[0]["figures"] or ():
            figures[name] = statistics.median(each["figures"][name] for each in self._rounds)
        return figures

    def _pids(self) -> list[int]:
        return [pid for pid in (self._process.pid, self._server_pid) if pid]

    def _clocks(self) -> _Clocks:
        times = psutil.cpu_times()
        return _Clocks(
            contender=sum(map(cpu_seconds, self._pids())),
            machine=times.user + times.system,
            stolen=getattr(times, "steal", 0.0),
        )

    def _play_round(self) -> Json:
        played = self._ask({})
        self._server_pid = played["server_pid"]
        return played

    def _ask(self, message: Json) -> Json:
        self._process.stdin.write(json.dumps(message).encode() + b"\n")
        self._process.stdin.flush()
        line = self._process.stdout.readline()
        if not line:
            raise ContenderFailed(self._label)
        return json.loads(line)


class ContenderFailed(Exception):
    """A contender has ended early, and has said why on stderr. The text is its label."""


def compete(jobs: dict[str, Job]) -> dict[str, Figures]:
    """Each contender plays one round at a time, and their order is reversed after each round."""
    with contextlib.ExitStack() as stack:
        contenders = {label: _Contender(label, job, stack) for label, job in jobs.items()}
        order = list(contenders.values())
        for number in range(max((job.rounds for job in jobs.values()), default=0)):
            for contender in order:
                if number < contender.job.rounds:
                    contender.play()
            order.reverse()
        return {label: contender.summary() for label, contender in contenders.items()}
