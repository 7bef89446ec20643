"""What is measured: each scenario is a few jobs that take turns."""

from typing import Any, NamedTuple

Json = dict[str, Any]
COMMAND = "git status --short && ls -la src"
BUILTINS = [{"shell": text} for text in ('test -n "$PI_TOOL_INPUT"', '[ "$PI_TOOL_NAME" = bash ]', ": ok")]
GREPS = [{"shell": f'echo "$PI_TOOL_INPUT" | grep -q {word}'} for word in ("git", "status", "src")]
EVERYONE = ("hookit", "node", "threads", "asyncio", "spawn")


class Job(NamedTuple):
    """One contender's work in one round."""

    contender: str
    hooks: list[Json] = BUILTINS
    input: Json = {"command": COMMAND}  # noqa: RUF012
    passes: bool = True  # what every Event must come to, or the run is void
    sessions: int = 1
    events: int = 30  # for each session
    gap: float = 0.0  # seconds between a session's Events
    stuck: int = 0  # other sessions whose Hook sleeps throughout
    hog: bool = False  # with a CPU-bound thread in the host
    rate: int = 0  # Events a second, for the open loop
    rounds: int = 7
    warm_up: bool = True


def _misses(count: int, key: str) -> list[Json]:
    pattern = "^tool{}$" if key == "toolName" else "\\bprogram{}\\s+-\\w+"
    return [{"shell": "false", "filter": {key: pattern.format(n)}} for n in range(count)]


def scenarios(tiny: bool) -> dict[str, dict[str, Job]]:
    env_filter = {"hooks": [{"shell": "false", "filter": {"content": ".*\\.env"}}]}
    env_filter |= {"input": {"content": "word " * (200 if tiny else 20_000)}}
    refused = [{"shell": "false", "filter": {"toolName": "^bash$", "command": "^git\\s"}}]
    budget = [{"actor": "budget", "with": {"max": 10**9}}]
    all_ = {
        "builtins": {name: Job(name, gap=0.02) for name in EVERYONE},
        "grep": {name: Job(name, GREPS, gap=0.02) for name in EVERYONE},
        "throughput": {name: Job(name, sessions=64, events=6) for name in EVERYONE},
        "no process": {
            "one pykka ask": Job("ask", events=2000),
            "200 Hooks miss": Job("hookit", _misses(200, "toolName"), events=2000),
            "2,000 Hooks miss": Job("hookit", _misses(2000, "toolName"), events=2000),
            "a filter and false": Job("hookit", refused, passes=False, events=1000),
            "a HookActor": Job("hookit", budget, events=1000),
            "node, 200 Hooks miss": Job("node", _misses(200, "toolName"), events=2000),
        },
        "stuck neighbours": {"alone": Job("hookit", gap=0.02), "beside 200": Job("hookit", gap=0.02, stuck=200)},
        "100 KB filter": {
            "hookit": Job("hookit", events=100, **env_filter),
            "node": Job("node", events=1, rounds=2, warm_up=False, **env_filter),
        },
        "idle sessions": {"10,000": Job("idle", sessions=10_000, rounds=1, warm_up=False)},
        "busy sessions": {
            f"{count:,}": Job("hookit", sessions=count, events=max(1, 300 // count), rounds=3)
            for count in (1, 10, 100, 1000)
        },
        "payload size": {
            f"{size} KB": Job("hookit", input={"lines": ["x" * 97] * 10 * size}, gap=0.02, rounds=3)
            for size in (1, 10, 100)
        },
        "Catalog size": {
            f"{count:,} {what}": Job(name, _misses(count, "command"), events=events, rounds=3)
            for name, what, events in (("hookit", "Hooks, an Event", 100), ("load", "Hooks, loading", 2))
            for count in (20, 200, 2000)
        },
        "CPU-bound thread": {name: Job(name, gap=0.02, events=8, hog=True, rounds=3) for name in ("hookit", "threads")},
        "open loop": {
            f"{rate} a second": Job("open", sessions=64, rate=rate, events=3 * rate, rounds=1)
            for rate in (100, 200, 300, 400, 800, 1600)
        },
        "start-up": {name: Job(name, events=3, rounds=4) for name in ("python", "import", "hookit run")},
    }
    return {name: {label: _shrunk(job) if tiny else job for label, job in jobs.items()} for name, jobs in all_.items()}


def _shrunk(job: Job) -> Job:
    sessions, stuck = min(job.sessions, 4), min(job.stuck, 3)
    return job._replace(hooks=job.hooks[:20], sessions=sessions, events=1, stuck=stuck, rounds=1, warm_up=False)
