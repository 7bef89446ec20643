"""What is measured, and each figure's target."""

from benchmarks import project
from benchmarks.job import Job, Json
from benchmarks.scenario import Row, Scenario, on_first_release

_RATE = "events_per_second"
_PAUSE = 0.02  # An agent's calls are never back to back, so they find the caches cold.
_REAL_COMMANDS = project.bash_inputs()
_BUILTINS = [{"shell": text} for text in ('test -n "$PI_TOOL_INPUT"', '[ "$PI_TOOL_NAME" = bash ]', ": ok")]
_GREPS = [{"shell": f'echo "$PI_TOOL_INPUT" | grep -q {word}'} for word in ("git", "status", "src")]

_ENGINE = Job("engine:closed_loop", hooks=_BUILTINS)
_NODE = Job("node_exec.js", needs=["node"])
_ASK = Job("baselines:pykka_ask", events=1000)
_PYTHON = Job("programs:python", events=2)
_GUARD = Job("engine:closed_loop", default_hooks=True, inputs=_REAL_COMMANDS, forbidden=project.FORBIDDEN)
_HOOK_COMMAND = _GUARD._replace(contender="claude:running_server", events=10)
_SAFETY_NET_COMMAND = _HOOK_COMMAND._replace(contender="claude:safety_net", needs=["cc-safety-net"])
_ONE_AGENT = _HOOK_COMMAND._replace(rounds=3)
_FIFTY_AGENTS = _HOOK_COMMAND._replace(sessions=50, events=2, rounds=3)
_SERVER_IMPORTS = (
    "import gc, os; gc.disable(); "
    "import hookit_actors.hosts.agents._server.server, hookit_actors._evaluation.operations; os._exit(0)"
)
_BENCHMARK = Job("programs:benchmark", rounds=1, warm_up=False)


def _tool_hooks(count: int) -> list[Json]:
    return [{"shell": "false", "filter": {"toolName": f"^tool{number}$"}} for number in range(count)]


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
    work = "Claude Code's whole hook command, default Hooks"
    jobs = {
        "hookit": _HOOK_COMMAND._replace(pause=_PAUSE),
        "cc-safety-net": _SAFETY_NET_COMMAND._replace(pause=_PAUSE),
        "bare Python": _PYTHON._replace(arguments=["-I", "-S", "-c", "pass"], events=10, pause=_PAUSE),
    }
    rows = [
        Row(work, "× faster than cc-safety-net", "cc-safety-net", per="hookit", at_least=6),
        Row(work, " ms", "hookit"),
    ]
    return Scenario(work, jobs, rows)


def _first_call() -> Scenario:
    work = "The first call, which starts the server"
    hookit_run = _GUARD._replace(contender="programs:python", arguments=["-m", "hookit_actors", "run", "--json"])
    jobs = {
        "first call": _GUARD._replace(contender="claude:first_call", events=3),
        "hookit run": hookit_run._replace(events=3),
        "imports alone": _PYTHON._replace(arguments=["-c", _SERVER_IMPORTS], events=3),
    }
    unit = "× the first release's `hookit run`"
    rows = [
        Row(work, unit, "first call", per=on_first_release("hookit run"), at_most=1),
        Row("Only Python with the server's imports", unit, "imports alone", per=on_first_release("hookit run")),
    ]
    return Scenario("`hookit run`, each release's default Hooks", jobs, rows, compared=["hookit run"])


def _server() -> Scenario:
    jobs = {
        "one agent": _ONE_AGENT,
        "50 agents": _FIFTY_AGENTS,
        "50 agents, cc-safety-net": _SAFETY_NET_COMMAND._replace(sessions=50, events=1, rounds=1, warm_up=False),
    }
    rows = [
        Row("50 agents at once", "× one agent's calls a second", "50 agents", "one agent", _RATE, at_least=1),
        Row("50 agents at once", "× cc-safety-net's calls a second", "50 agents", "50 agents, cc-safety-net", _RATE),
        Row("50 agents at once", " ms at p99", "50 agents", figure="p99_ms"),
    ]
    return Scenario("The server under load", jobs, rows)


def _ten_times() -> Scenario:
    jobs = {
        "one agent": _ONE_AGENT,
        "100 Hooks": _ONE_AGENT._replace(hooks=_program_hooks(45) + _path_hooks(46)),
        "ten commands a call": _ONE_AGENT._replace(inputs=project.bash_inputs(commands_each=10)),
        "50 agents": _FIFTY_AGENTS._replace(rounds=1),
        "500 agents": _FIFTY_AGENTS._replace(sessions=500, events=1, rounds=1),
    }
    rows = [
        Row("500 agents at once", "× the calls a second of 50", "500 agents", "50 agents", _RATE),
        Row("The hook command, ten times the Hooks", "× the usual", "100 Hooks", "one agent", at_most=10),
        Row("The hook command, ten times the text", "× the usual", "ten commands a call", "one agent", at_most=10),
    ]
    return Scenario("The server at ten times the usual sizes", jobs, rows)


def _idle_server() -> Scenario:
    work = "The idle server with its helpers"
    idle = _HOOK_COMMAND._replace(contender="claude:idle_server", sessions=5, rounds=1, warm_up=False)
    jobs = {"default Hooks": idle, "shell Hooks too": idle._replace(hooks=_BUILTINS)}
    rows = [
        Row(f"{work}, default Hooks", " MiB", "default Hooks", figure="resident_mib", at_most=60),
        Row(f"{work}, once commands have run", " MiB", "shell Hooks too", figure="resident_mib", at_most=60),
    ]
    return Scenario(work, jobs, rows)


def _pi() -> Scenario:
    jobs = {"hookit": _BENCHMARK._replace(arguments=["-m", "benchmarks.pi_bridge"], needs=["Pi"])}
    unit = " of one Node `exec`"
    rows = [
        Row("In Pi, a call of a tool that no Hook admits", unit, "hookit", figure="other_tool.ratio"),
        Row("In Pi, a call that the patterns miss", unit, "hookit", figure="filter_miss.ratio"),
        Row("In Pi, a call that the default Hooks miss", unit, "hookit", figure="default_hooks.ratio"),
    ]
    ratios = ["other_tool.ratio", "filter_miss.ratio"]
    return Scenario("In Pi", jobs, rows, compared=["hookit"], compared_by=ratios)


def _default_hooks() -> Scenario:
    work = "The default Hooks on real commands, in process"
    one_hook = "The same commands under one `match` that names none of them"
    jobs = {
        "hookit": _GUARD._replace(events=280),
        "one Hook": _ENGINE._replace(hooks=_program_hooks(1), inputs=_REAL_COMMANDS, events=280),
        "reading alone": _GUARD._replace(contender="parts:reading", events=280),
        "pykka ask": _ASK,
        "cc-safety-net": _GUARD._replace(contender="safety_net.js", needs=["cc-safety-net"], events=80),
    }
    rows = [
        Row(work, " pykka asks", "hookit", per="pykka ask", at_most=8),
        Row(work, "× faster than cc-safety-net's analysis", "cc-safety-net", per="hookit", at_least=10),
        Row(one_hook, " pykka asks", "one Hook", per="pykka ask"),
        Row(one_hook, "× faster than cc-safety-net's analysis", "cc-safety-net", per="one Hook"),
        Row("Only reading them as Operations, with no Engine", " pykka asks", "reading alone", per="pykka ask"),
    ]
    return Scenario(work, jobs, rows, compared=["hookit"])


def _no_process() -> Scenario:
    refusing = [{"shell": "false", "filter": {"toolName": "^bash$", "command": r"^git\s"}}]
    ours = {
        "200 Hooks miss": _ENGINE._replace(hooks=_tool_hooks(200), events=1000),
        "a filter and false": _ENGINE._replace(hooks=refusing, passes=False, events=300),
        "a HookActor": _ENGINE._replace(hooks=[{"actor": "budget", "with": {"max": 10**9}}], events=300),
    }
    jobs = {"pykka ask": _ASK, **ours, "Node's loop": _NODE._replace(hooks=_tool_hooks(200), events=1000)}
    rows = [Row("An Event that none of 200 Hooks can match", " pykka asks", "200 Hooks miss", "pykka ask")]
    return Scenario("Events that start no process", jobs, rows, compared=list(ours))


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
    unit = "× faster than the first release"
    rows = [
        Row("Loading 2,000 Hooks", unit, on_first_release("2,000 Hooks"), "2,000 Hooks", at_least=5),
        Row("The same up to the first Outcome", unit, on_first_release(with_event), with_event),
    ]
    return Scenario("Loading", jobs, rows, compared=list(jobs))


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
    work = "Three Hooks that pipe to `grep`"
    jobs = _everyone(_ENGINE._replace(hooks=_GREPS, pause=_PAUSE, events=10))
    row = Row(work, "× faster than Node `exec`", "Node exec", per="hookit", at_least=1.5)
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
    row = Row(work, "× alone", "beside 200", per="alone", at_most=2)
    return Scenario(work, jobs, [row], compared=["beside 200"])


def _idle_sessions() -> Scenario:
    work = "An idle session"
    jobs = {"hookit": Job("engine:idle_sessions", hooks=[{"shell": "true"}], sessions=3000, rounds=1, warm_up=False)}
    rows = [
        Row(work, " bytes", "hookit", figure="bytes", at_most=2000),
        Row("3,000 idle sessions", " threads", "hookit", figure="threads", at_most=0),
    ]
    return Scenario(work, jobs, rows, compared=["hookit"], compared_by=["bytes"])


def _busy_sessions() -> Scenario:
    jobs = {
        f"{count:,} busy": _ENGINE._replace(sessions=count, events=max(1, 100 // count), rounds=3)
        for count in (1, 10, 1000)
    }
    return Scenario("1 to 1,000 busy sessions", jobs, compared=list(jobs), compared_by=[_RATE])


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
    untracked = "A checkpoint of 20,000 unchanged untracked files"
    rows += [
        Row(untracked, "× `git status -uall`", "hookit", figure="untracked.ratio", at_most=4),
        Row(untracked, " KiB of new disk", "hookit", figure="untracked.new_kib_each"),
        Row("A checkpoint beside another project's of 450 MiB", "× alone", "hookit", figure="beside.ratio", at_most=2),
    ]
    return Scenario("Checkpoints", jobs, rows, on_request=True)


def _ray() -> Scenario:
    jobs = {"hookit": _BENCHMARK._replace(arguments=["-m", "benchmarks.ray_overhead"], needs=["Ray"])}
    missed = "On Ray, an Event that the patterns miss"
    one_command = "On Ray, an Event that runs a command"
    rows = []
    for work, case in ((missed, "filter_miss"), (one_command, "one_command")):
        rows += [
            Row(work, " ms more than locally", "hookit", figure=f"latency_ms.{case}.added.p50"),
            Row(work, " ms of the driver's CPU", "hookit", figure=f"one_node.{case}.driver_cpu_ms_each"),
            Row(work, " ms of the node's CPU", "hookit", figure=f"one_node.{case}.node_cpu_ms_each"),
        ]
    rows += [
        Row("On Ray, an idle session", " bytes on the driver", "hookit", figure="idle_sessions.driver_bytes_each"),
        Row("On Ray, an idle session", " bytes on its node", "hookit", figure="idle_sessions.node_bytes_each"),
    ]
    latencies = ["latency_ms.filter_miss.ray.p50", "latency_ms.one_command.ray.p50"]
    return Scenario("An Event on Ray", jobs, rows, compared=["hookit"], compared_by=latencies, on_request=True)


SCENARIOS = {
    "hook-command": _hook_command(),
    "first-call": _first_call(),
    "server": _server(),
    "ten-times": _ten_times(),
    "idle-server": _idle_server(),
    "pi": _pi(),
    "default-hooks": _default_hooks(),
    "no-process": _no_process(),
    "many-hooks": _many_hooks(),
    "long-value": _long_value(),
    "loading": _loading(),
    "builtins": _builtins(),
    "grep": _grep(),
    "throughput": _throughput(),
    "stuck": _stuck(),
    "idle-sessions": _idle_sessions(),
    "busy-sessions": _busy_sessions(),
    "payload": _payload(),
    "busy-thread": _busy_thread(),
    "open-loop": _open_loop(),
    "backtest": _backtest(),
    "checkpoints": _checkpoints(),
    "ray": _ray(),
}
