"""Hook commands, called as Claude Code calls them before a tool runs: by a shell, with the payload on stdin."""

import argparse
import functools
import json
import os
import shlex
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from benchmarks import places
from benchmarks.contenders.catalogs import hookit, write_files
from benchmarks.contenders.timing import Evaluate, Play, Round, Timer
from benchmarks.job import Job, Json
from benchmarks.measuring import MIB, over_processes

_IDLE_SECONDS = 33  # helpers that are no longer needed end after 30


def _call(job: Job, command: str, session_id: str, tool_input: Json) -> bool:
    payload = {
        "session_id": session_id,
        "transcript_path": str(Path.home() / ".claude" / "projects" / "shop" / f"{session_id}.jsonl"),
        "cwd": os.getcwd(),
        "permission_mode": "default",
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": tool_input,
        "tool_use_id": f"toolu_{uuid.uuid4().hex}",
    }
    if job.result_bytes is not None:
        response = {"stdout": _source_text()[: job.result_bytes], "stderr": "", "interrupted": False}
        payload |= {"hook_event_name": "PostToolUse", "tool_response": response}
    output = subprocess.check_output(command, shell=True, input=json.dumps(payload).encode())
    reply = json.loads(output or "{}")
    if job.result_bytes is not None:
        return not reply
    decision = reply.get("hookSpecificOutput", {}).get("permissionDecision", "allow")
    return decision == "allow"


@functools.cache
def _source_text() -> str:
    """Real code, which is what most long results are."""
    return Path(argparse.__file__).read_text()


def _agents(job: Job, command: str) -> list[Evaluate]:
    return [functools.partial(_call, job, command, str(uuid.uuid4())) for _ in range(job.sessions)]


def _set_up(job: Job, stack: ExitStack) -> str:
    """Returns the command that `hookit setup` has registered."""
    write_files(job)
    hookit("setup", "claude", "--yes")
    stack.callback(hookit, "server", "stop")
    settings = json.loads((Path.home() / ".claude" / "settings.json").read_text())
    (group,) = settings["hooks"]["PreToolUse" if job.result_bytes is None else "PostToolUse"]
    (handler,) = group["hooks"]
    return handler["command"]


def _time_command(job: Job, stack: ExitStack, command: str) -> Play:
    agents = _agents(job, command)
    pool = stack.enter_context(ThreadPoolExecutor(job.sessions))
    timer = Timer(job)
    timer.check_guard(agents[0])
    return lambda: Round(timer.on_threads(pool, agents))


def safety_net(job: Job, stack: ExitStack) -> Play:
    script = places.SAFETY_NET / "dist" / "bin" / "cc-safety-net.js"
    return _time_command(job, stack, shlex.join([places.safety_net_node(), str(script), "hook", "--coding-cli"]))


def running_server(job: Job, stack: ExitStack) -> Play:
    play = _time_command(job, stack, _set_up(job, stack))
    if job.forbidden is None:
        play()  # so that the server is running
    server_pid = json.loads(hookit("server", "status", "--json"))["pid"]
    return lambda: play()._replace(server_pid=server_pid)


def first_call(job: Job, stack: ExitStack) -> Play:
    """The server is stopped before each call."""
    (agent,) = _agents(job, _set_up(job, stack))
    timer = Timer(job)
    timer.check_guard(agent)
    return lambda: Round(timer.one_session(agent, before_each=lambda: hookit("server", "stop")))


def idle_server(job: Job, stack: ExitStack) -> Play:
    """The memory of the server and its helpers, a little after the agents have fallen silent."""
    work = running_server(job, stack)

    def play() -> Round:
        played = work()
        time.sleep(0 if job.tiny else _IDLE_SECONDS)
        pid = played.server_pid
        figures = {
            "resident_mib": over_processes(pid, lambda process: process.memory_info().rss) / MIB,
            "private_mib": over_processes(pid, lambda process: process.memory_full_info().uss) / MIB,
            "processes": over_processes(pid, lambda process: 1),
        }
        return played._replace(figures=figures)

    return play
