"""How many calls `hookit backtest` replays in a second with the Hooks of `hookit init`, and in how much memory.

    python -m benchmarks.backtest [--tiny]

The transcripts are made up, in Claude Code's format, with a result after each call. Each row is one run of the whole
command, start-up included. CPU time is that of all its processes, and memory that of the largest.

- `usual`: a working session's mix, in which some commands and files come up again and again.
- `distinct`: the same mix with no two calls alike, so that the Engine judges every one.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_HOOKIT = str(Path(sys.executable).with_name("hookit"))
_CALLS_PER_SESSION = 500
_FILES = 400
_SEED = 1
_WORDS = ["cart", "order", "invoice", "user", "session", "price", "stock", "refund", "address", "coupon"]
_ROUTINE_COMMANDS = [
    "git status --short",
    "git diff --stat",
    "git log --oneline -10",
    "npm test 2>&1 | tail -20",
    "uv run ruff check . && uv run mypy",
    "ls -la",
]
_COMMANDS = [
    "uv run pytest tests/test_{word}.py -k 'case_{number}' -x -q 2>&1 | tail -30",
    "grep -rn 'def {word}_{number}' src --include='*.py' | head -20",
    "rg -n '{word}_{number}' src tests",
    "sed -n '{number},+40p' {file}",
    "cat {file} | head -{number}",
    "git add {file} && git commit -m 'Round the {word} total to {number} places'",
    "git diff HEAD~{number} -- {file}",
    "find src -name '*{word}{number}*' -not -path '*/node_modules/*'",
    "mkdir -p build/{word}{number} && cp {file} build/{word}{number}/",
    "cd src && python -c 'import {word}; print({word}.total({number}))'",
    "python - <<'END'\nimport json\nrows = json.load(open('{word}.json'))\nprint(rows[{number}])\nEND",
    "gh pr view {number} --json title,body",
]
_RISKY_COMMANDS = ["git push --force origin {word}-{number}", "cat .env | grep KEY_{number}"]
_RESULT = "    total = sum(line.price * line.count for line in order.lines)\n" * 15


def _call(chance: random.Random, project: Path) -> tuple[str, dict[str, Any]]:
    word = chance.choice(_WORDS)
    number = chance.randrange(1, 1000)
    file = f"src/module_{chance.randrange(_FILES)}.py"
    path = str(project / file)
    kind = chance.choices(["routine", "command", "risky", "read", "edit", "write", "grep"], [12, 33, 1, 26, 17, 3, 8])
    match kind[0]:
        case "routine":
            return "Bash", {"command": chance.choice(_ROUTINE_COMMANDS)}
        case "command" | "risky":
            template = chance.choice(_COMMANDS if kind[0] == "command" else _RISKY_COMMANDS)
            return "Bash", {"command": template.format(word=word, number=number, file=file)}
        case "read":
            return "Read", {"file_path": path}
        case "edit":
            return "Edit", {"file_path": path, "old_string": f"{word} = {number}", "new_string": _RESULT[:200]}
        case "write":
            return "Write", {"file_path": path, "content": f"# {word} {number}\n{_RESULT}"}
    return "Grep", {"pattern": f"{word}_{number}", "path": str(project / "src")}


def _records(numbers: range, project: Path, *, distinct: bool) -> Iterator[dict[str, Any]]:
    chance = random.Random(_SEED + numbers.start)
    common = {"sessionId": str(numbers.start), "cwd": str(project), "timestamp": "2026-01-01T12:00:00.000Z"}
    for number in numbers:
        name, arguments = _call(chance, project)
        if distinct:
            arguments["description"] = f"Step {number}"
        use = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": arguments}
        yield {"type": "assistant", "message": {"role": "assistant", "content": [use]}, **common}
        result = {"type": "tool_result", "tool_use_id": f"toolu_{number}", "content": _RESULT}
        yield {"type": "user", "message": {"role": "user", "content": [result]}, **common}


def _write_transcripts(folder: Path, project: Path, calls: int, *, distinct: bool) -> None:
    folder.mkdir(parents=True)
    for start in range(0, calls, _CALLS_PER_SESSION):
        records = _records(range(start, min(start + _CALLS_PER_SESSION, calls)), project, distinct=distinct)
        (folder / f"{start}.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))


def _measure(home: Path, calls: int, *, distinct: bool) -> str:
    project = home / "shop"
    (project / "src").mkdir(parents=True)
    for number in range(_FILES):
        (project / f"src/module_{number}.py").touch()
    environment = {"HOME": str(home), "PATH": os.defpath}
    subprocess.run([_HOOKIT, "init"], cwd=project, env=environment, check=True, capture_output=True)
    _write_transcripts(home / ".claude/projects/shop", project, calls, distinct=distinct)

    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen([_HOOKIT, "backtest", "--json"], cwd=project, env=environment, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        report = json.load(output)
    if report["calls"] != calls or any("unfinished" in hook["counts"] for hook in report["hooks"]):
        raise SystemExit("some calls were not judged")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    mebibytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    blocked = report["verdicts"]["block"]
    return f"{calls:>8,} {blocked:>8,} {calls / seconds:>8,.0f} {calls / cpu_seconds:>12,.0f} {mebibytes:>5.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tiny", action="store_true", help="only check that the benchmark runs")
    sizes = [200] if parser.parse_args().tiny else [30_000, 100_000]
    print(f"{'':8} {'calls':>8} {'blocked':>8} {'calls/s':>8} {'calls/CPU s':>12} {'MiB':>5}")
    for mix in ("usual", "distinct"):
        for calls in sizes:
            with tempfile.TemporaryDirectory() as home:
                print(f"{mix:8} {_measure(Path(home).resolve(), calls, distinct=mix == 'distinct')}", flush=True)


if __name__ == "__main__":
    main()
