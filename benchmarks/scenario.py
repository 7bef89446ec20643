"""What a scenario is: Jobs that take turns, and the rows of the final table that come from their figures."""

from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.job import Job


class Row(NamedTuple):
    work: str
    unit: str
    """The text that follows the value."""

    job: str
    per: str | None = None
    """The Job by whose figure the first one's is divided."""

    figure: str = "p50_ms"
    at_least: float | None = None
    at_most: float | None = None
    published: bool = False
    """Whether a user would ask about it, so that the manual shows it."""


class Scenario(NamedTuple):
    work: str
    jobs: dict[str, Job]
    rows: Sequence[Row] = ()

    compared: Sequence[str] = ()
    """The Jobs that the last release plays too. The worst comparison makes one more row."""

    compared_by: Sequence[str] = ("p50_ms",)

    on_request: bool = False
    """Whether it runs only when it is named."""

    def all_jobs(self) -> dict[str, Job]:
        jobs = {}
        for label, job in self.jobs.items():
            jobs[label] = job
            if label in self.compared:
                jobs[on_last_release(label)] = job._replace(last_release=True)
        return jobs


def on_last_release(label: str) -> str:
    return f"{label}, last release"


def shrunk(job: Job) -> Job:
    """Just enough of the Job to show that it runs."""
    return job._replace(
        hooks=job.hooks[:20],
        inputs=job.tiny_inputs or job.inputs[:4],
        sessions=min(job.sessions, 4),
        stuck_sessions=min(job.stuck_sessions, 3),
        events=1,
        rounds=1,
        warm_up=False,
        tiny=True,
    )
