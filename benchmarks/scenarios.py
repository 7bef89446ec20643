"""What is measured, and each figure's target."""

from benchmarks import project
from benchmarks.job import Job, Json
from benchmarks.scenario import Row, Scenario

_RATE = "events_per_second"
_MEAN = "mean_ms"
_PAUSE = 0.02  # An agent's calls are never back to back, so they find the caches cold.
_REAL_COMMANDS = project.bash_inputs()
_BUILTINS = [{"shell": text} for text in ('test -n "$PI_TOOL_INPUT"', '[ "$PI_TOOL_NAME" = bash ]', ": ok")]
_GREPS = [{"shell": f'echo "$PI_TOOL_INPUT" | grep -q {word}'} for word in ("git", "status", "src")]

_ENGINE = Job("engine:closed_loop", hooks=_BUILTINS)
_NODE = Job("node_exec.js", needs=["node"])
_PYTHON = Job("programs:python", events=2)
_GUARD = Job("engine:closed_loop", default_hooks=True, inputs=_REAL_COMMANDS, forbidden=project.FORBIDDEN)
_ONE_GUARD = _ENGINE._replace(starter_hooks=["no-keys-in-shell"], inputs=_REAL_COMMANDS)
_ONE_GUARD_WORK = "The same under one of those Hooks, `no-keys-in-shell`"
_HOOK_COMMAND = _GUARD._replace(contender="claude:running_server", events=10)
_SAFETY_NET_COMMAND = _HOOK_COMMAND._replace(contender="claude:safety_net", needs=["cc-safety-net"])
_ONE_AGENT = _HOOK_COMMAND._replace(rounds=3)
_FIFTY_AGENTS = _HOOK_COMMAND._replace(sessions=50, events=2, rounds=3)
_BENCHMARK = Job("programs:benchmark", rounds=1, warm_up=False)


def _pattern_hooks(count: int) -> list[Json]:
    return [{"shell": "false", "filter": {"command": rf"\bprogram{number}\s+-\w+"}} for number in range(count)]


def _program_hooks(count: int) -> list[Json]:
    return [{"shell": "false", "match": {"runs": f"program{number}", "flags": "-f"}} for number in range(count)]


def _path_hooks(count: int) -> list[Json]:
    return [{"shell": "false", "match": {"writes": f"generated{number}/**"}} for number in range(count)]


def _everyone(job: Job) -> dict[str, Job]:
    """The same Hooks' commands, run in every way."""
    return {
        "hookit": job,
        "Node exec": job._replace(contender=_NODE.contender, needs=_NODE.needs),
        "subprocess.run": job._replace(contender="baselines:thread_pool"),
        "asyncio": job._replace(contender="baselines:asyncio_shells"),
        "bare posix_spawn": job._replace(contender="baselines:bare_spawn"),
    }


def _hook_command() -> Scenario:
    work = "The hook command before a call, checkpoints included"
    jobs = {
        "hookit": _HOOK_COMMAND._replace(pause=_PAUSE, events=20),
        "cc-safety-net": _SAFETY_NET_COMMAND._replace(pause=_PAUSE, events=6),
        "bare Python": _PYTHON._replace(arguments=["-I", "-S", "-c", "pass"], events=10, pause=_PAUSE),
    }
    faster = "× as fast as cc-safety-net"
    rows = [
        Row(work, " ms", "hookit", figure=_MEAN, published=True),
        Row(work, faster, "cc-safety-net", per="hookit", figure=_MEAN, at_least=5, published=True),
    ]
    return Scenario(work, jobs, rows)


def _result() -> Scenario:
    work = "The hook command after a call, redacting 50 KB"
    empty = _HOOK_COMMAND._replace(pause=_PAUSE, forbidden=None, result_bytes=0)
    jobs = {"empty": empty, "50 KB": empty._replace(result_bytes=50_000)}
    rows = [
        Row(work, " ms", "50 KB", figure=_MEAN, published=True),
        Row(work, "× an empty result", "50 KB", per="empty", figure=_MEAN, at_most=1.25),
    ]
    return Scenario(work, jobs, rows)


def _first_call() -> Scenario:
    work = "The first call, which starts the server"
    jobs = {"hookit": _GUARD._replace(contender="claude:first_call", events=2, rounds=4)}
    return Scenario(work, jobs, [Row(work, " ms", "hookit", published=True)], compared=["hookit"])


def _command_start() -> Scenario:
    work = "`hookit run` with 20 Hooks"
    arguments = ["-m", "hookit_actors", "run", "--json"]
    return Scenario(
        work, {"hookit": _PYTHON._replace(arguments=arguments, hooks=_program_hooks(20))}, compared=["hookit"]
    )


def _server() -> Scenario:
    work = "50 agents at once"
    jobs = {
        "one agent": _ONE_AGENT,
        "50 agents": _FIFTY_AGENTS,
        "50 agents, cc-safety-net": _SAFETY_NET_COMMAND._replace(sessions=50, events=1, rounds=1, warm_up=False),
    }
    rows = [
        Row(work, " calls a second", "50 agents", figure=_RATE, published=True),
        Row(work, "× one agent's calls a second", "50 agents", "one agent", _RATE, at_least=1),
        Row(work, "× cc-safety-net's calls a second", "50 agents", "50 agents, cc-safety-net", _RATE),
    ]
    return Scenario("The server under load", jobs, rows)


def _idle_server() -> Scenario:
    work = "The idle server with its helpers"
    idle = _HOOK_COMMAND._replace(contender="claude:idle_server", sessions=5, rounds=1, warm_up=False)
    jobs = {"default Hooks": idle, "shell Hooks too": idle._replace(hooks=_BUILTINS)}
    rows = [
        Row(work, " MiB", "default Hooks", figure="resident_mib", at_most=60, published=True),
        Row(f"{work}, once commands have run", " MiB", "shell Hooks too", figure="resident_mib", at_most=60),
    ]
    return Scenario(work, jobs, rows)


def _pi() -> Scenario:
    work = "In Pi, a call and its result, checkpoints included"
    jobs = {"hookit": _BENCHMARK._replace(arguments=["-m", "benchmarks.pi_bridge"], needs=["Pi"])}
    rows = [
        Row(work, " ms", "hookit", figure="default_hooks.p50_ms", published=True),
        Row("In Pi, a call and its result that 20 patterns miss", " ms", "hookit", figure="filter_miss.p50_ms"),
    ]
    return Scenario("In Pi", jobs, rows)


def _default_hooks() -> Scenario:
    work = "Judging a command in your own process"
    jobs = {
        "hookit": _GUARD._replace(events=280),
        "last release": _GUARD._replace(events=280, last_release=True),
        "one Hook": _ONE_GUARD._replace(events=280),
        "reading alone": _GUARD._replace(contender="parts:reading", events=280),
        "cc-safety-net": _GUARD._replace(contender="safety_net.js", needs=["cc-safety-net"], events=80),
    }
    rows = [
        Row(work, " ms", "hookit", figure=_MEAN, published=True),
        Row(work, "× the last release's time", "hookit", per="last release", figure=_MEAN, at_most=0.5),
        Row(work, "× as fast as cc-safety-net's analysis", "cc-safety-net", per="hookit", figure=_MEAN),
        Row(_ONE_GUARD_WORK, "× the last release's time", "one Hook", per="last release", figure=_MEAN),
        Row("Only reading the command", "× the last release's time", "reading alone", per="last release", figure=_MEAN),
    ]
    return Scenario(work, jobs, rows)


def _saturation() -> Scenario:
    work = "1,000 busy sessions in one process"
    job = _GUARD._replace(sessions=1000, events=1, rounds=4)
    free_threaded = job._replace(needs=["free-threaded Python"])
    jobs = {
        "hookit": job,
        "last release": job._replace(last_release=True),
        "one Hook": _ONE_GUARD._replace(sessions=1000, events=1, rounds=4),
        "GIL off": free_threaded._replace(gil=False),
        "GIL on": free_threaded._replace(gil=True),
    }
    without_gil = "The same on free-threaded Python 3.14"
    rows = [
        Row(work, " Events a second", "hookit", figure=_RATE, published=True),
        Row(work, "× the last release's", "hookit", per="last release", figure=_RATE, at_least=2),
        Row(_ONE_GUARD_WORK, "× the last release's", "one Hook", per="last release", figure=_RATE),
        Row(
            without_gil, "× its rate with the GIL", "GIL off", per="GIL on", figure=_RATE, at_least=1.5, published=True
        ),
    ]
    return Scenario(work, jobs, rows)


def _many_hooks() -> Scenario:
    kinds = {
        "`command` patterns": _pattern_hooks,
        "`match` on programs": _program_hooks,
        "`match` on paths": _path_hooks,
    }
    jobs = {}
    rows = []
    for kind, hooks in kinds.items():
        few, many, most = (f"{count:,} Hooks with {kind}" for count in (20, 200, 2000))
        jobs[few] = _ENGINE._replace(hooks=hooks(20), inputs=_REAL_COMMANDS, events=80, rounds=5)
        jobs[many] = jobs[few]._replace(hooks=hooks(200))
        jobs[most] = jobs[few]._replace(hooks=hooks(2000))
        rows.append(Row(many, "× 20 Hooks, on average", few, per=many, figure=_RATE, at_most=2))
        rows.append(Row(most, "× 200 Hooks, on average", many, per=most, figure=_RATE, at_most=10))
    return Scenario("Hooks with patterns", jobs, rows, compared=[label for label in jobs if "patterns" in label])


def _long_value() -> Scenario:
    work = r"`.*\.env` on a harmless 100 KB value"
    hooks = [{"shell": "false", "filter": {"content": r".*\.env"}}]
    inputs = [{"content": "word " * 20_000}]
    node = _NODE._replace(hooks=hooks, inputs=inputs, tiny_inputs=[{"content": "word"}])
    jobs = {
        "hookit": _ENGINE._replace(hooks=hooks, inputs=inputs, events=100),
        "Node's loop": node._replace(events=1, rounds=1, warm_up=False),
    }
    row = Row(work, "× faster than Node", "Node's loop", per="hookit", at_least=100)
    return Scenario(work, jobs, [row], compared=["hookit"])


def _loading() -> Scenario:
    with_event = "2,000 Hooks and an Event"
    large = Job("engine:loading", hooks=_pattern_hooks(2000), events=1, rounds=3)
    jobs = {
        "20 Hooks": large._replace(hooks=_pattern_hooks(20), events=10),
        "2,000 Hooks": large,
        with_event: large._replace(contender="engine:loading_and_first_event"),
    }
    return Scenario("Loading", jobs, compared=list(jobs))


def _builtins() -> Scenario:
    work = "Three Hooks of shell builtins"
    jobs = _everyone(_ENGINE._replace(pause=_PAUSE, events=15))
    jobs["commands alone"] = jobs["hookit"]._replace(contender="parts:commands")
    unit = "× faster than Node `exec`"
    rows = [
        Row(work, unit, "Node exec", per="hookit", at_least=3.3),
        Row("Only their commands, through the spawner", unit, "Node exec", per="commands alone"),
    ]
    return Scenario(work, jobs, rows, compared=["hookit"])


def _grep() -> Scenario:
    work = "Three Hooks whose commands pipe to `grep`"
    jobs = _everyone(_ENGINE._replace(hooks=_GREPS, pause=_PAUSE, events=10))
    row = Row(work, "× faster than Node `exec`", "Node exec", per="hookit", at_least=1.5, published=True)
    return Scenario(work, jobs, [row], compared=["hookit"])


def _throughput() -> Scenario:
    work = "Shells a second, 64 busy sessions"
    jobs = _everyone(_ENGINE._replace(sessions=64, events=4, rounds=5))
    rows = [
        Row(work, "× Node `exec`", "hookit", "Node exec", _RATE, at_least=2.5),
        Row(work, "× `subprocess.run` on threads", "hookit", "subprocess.run", _RATE, at_least=1),
        Row(work, "× `asyncio` subprocesses", "hookit", "asyncio", _RATE, at_least=1),
    ]
    return Scenario(work, jobs, rows, compared=["hookit"], compared_by=[_RATE])


def _stuck() -> Scenario:
    work = "Latency beside 200 sessions stuck in `sleep`"
    alone = _ENGINE._replace(pause=_PAUSE, events=15)
    jobs = {"alone": alone, "beside 200": alone._replace(stuck_sessions=200)}
    row = Row(work, "× alone", "beside 200", per="alone", at_most=2, published=True)
    return Scenario(work, jobs, [row], compared=["beside 200"])


def _idle_sessions() -> Scenario:
    work = "An idle session"
    jobs = {"hookit": Job("engine:idle_sessions", hooks=[{"shell": "true"}], sessions=3000, rounds=1, warm_up=False)}
    rows = [
        Row(work, " bytes", "hookit", figure="bytes", at_most=2000, published=True),
        Row("3,000 idle sessions", " threads", "hookit", figure="threads", at_most=0),
    ]
    return Scenario(work, jobs, rows, compared=["hookit"], compared_by=["bytes"])


def _payload() -> Scenario:
    jobs = {
        f"{size} KB": _ENGINE._replace(inputs=[{"lines": ["x" * 97] * 10 * size}], pause=_PAUSE, events=10, rounds=5)
        for size in (1, 10, 100)
    }
    return Scenario("Inputs of 1 to 100 KB", jobs, compared=list(jobs))


def _busy_thread() -> Scenario:
    job = _ENGINE._replace(pause=_PAUSE, events=8, busy_thread=True, rounds=3)
    jobs = {"hookit": job, "subprocess.run": job._replace(contender="baselines:thread_pool")}
    return Scenario("Beside a CPU-bound thread", jobs, compared=["hookit"])


def _open_loop() -> Scenario:
    job = _ENGINE._replace(contender="engine:open_loop", sessions=64, rounds=2)
    jobs = {f"{rate:,} a second": job._replace(rate=rate, events=rate) for rate in (100, 400, 1600)}
    rows = [Row(f"Events on a schedule, {label}", " ms at p99", label, figure="p99_ms") for label in jobs]
    return Scenario("Events on a schedule, up to overload", jobs, rows)


def _backtest() -> Scenario:
    work = "`hookit backtest`, default Hooks"
    jobs = {"hookit": _BENCHMARK._replace(contender="programs:backtest", arguments=["-m", "benchmarks.backtest"])}
    unit = " calls a second"
    rows = [
        Row(f"{work}, a usual mix", unit, "hookit", figure="usual.100000.calls_per_second", at_least=3000),
        Row(f"{work}, no two calls alike", unit, "hookit", figure="distinct.100000.calls_per_second"),
        Row("Its largest process at 30,000 calls", " MiB", "hookit", figure="distinct.30000.mib"),
        Row("Its largest process at 100,000 calls", " MiB", "hookit", figure="distinct.100000.mib"),
    ]
    return Scenario(work, jobs, rows, on_request=True)


def _checkpoints() -> Scenario:
    jobs = {"hookit": _BENCHMARK._replace(arguments=["-m", "benchmarks.checkpoints"])}
    rows = [
        Row(f"A checkpoint of {files} files, {index} index", "× `git status`", "hookit", figure=figure, at_most=1.5)
        for size, files in (("few", "2,000"), ("many", "20,000"))
        for index in ("fresh", "stale")
        for figure in [f"{size}.{index}.ratio"]
    ]
    rows.append(
        Row("A checkpoint of 20,000 files", "× `git status`", "hookit", figure="many.fresh.ratio", published=True)
    )
    untracked = "A checkpoint of 20,000 unchanged untracked files"
    rows += [
        Row(untracked, "× `git status -uall`", "hookit", figure="untracked.ratio", at_most=4),
        Row(untracked, " KiB of new disk", "hookit", figure="untracked.new_kib_each"),
        Row("A checkpoint beside another project's of 450 MiB", "× alone", "hookit", figure="beside.ratio", at_most=2),
    ]
    return Scenario("Checkpoints", jobs, rows, on_request=True)


def _ray() -> Scenario:
    jobs = {"hookit": _BENCHMARK._replace(arguments=["-m", "benchmarks.ray_overhead"], needs=["Ray"])}
    missed = "On Ray, an Event that ten patterns miss"
    one_command = "On Ray, an Event that runs a command"
    rows = []
    for work, case in ((missed, "filter_miss"), (one_command, "one_command")):
        rows += [
            Row(
                work, " ms more than locally", "hookit", figure=f"latency_ms.{case}.added.p50", published=work is missed
            ),
            Row(work, " ms of the driver's CPU", "hookit", figure=f"one_node.{case}.driver_cpu_ms_each"),
            Row(work, " ms of the node's CPU", "hookit", figure=f"one_node.{case}.node_cpu_ms_each"),
        ]
    rows += [
        Row("On Ray, an idle session", " bytes on the driver", "hookit", figure="idle_sessions.driver_bytes_each"),
        Row("On Ray, an idle session", " bytes on its node", "hookit", figure="idle_sessions.node_bytes_each"),
    ]
    return Scenario("An Event on Ray", jobs, rows, on_request=True)


SCENARIOS = {
    "hook-command": _hook_command(),
    "result": _result(),
    "first-call": _first_call(),
    "command-start": _command_start(),
    "server": _server(),
    "idle-server": _idle_server(),
    "pi": _pi(),
    "default-hooks": _default_hooks(),
    "saturation": _saturation(),
    "many-hooks": _many_hooks(),
    "long-value": _long_value(),
    "loading": _loading(),
    "builtins": _builtins(),
    "grep": _grep(),
    "throughput": _throughput(),
    "stuck": _stuck(),
    "idle-sessions": _idle_sessions(),
    "payload": _payload(),
    "busy-thread": _busy_thread(),
    "open-loop": _open_loop(),
    "backtest": _backtest(),
    "checkpoints": _checkpoints(),
    "ray": _ray(),
}
