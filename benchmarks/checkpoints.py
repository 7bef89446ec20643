"""What a checkpoint costs, beside `git status` in the same repository and the same run.

    python -m benchmarks.checkpoints [--tiny]

A checkpoint's time is that of the whole Evaluation in an Engine, with `save-checkpoints` as the only Hook. The two take
turns, and each figure is a median.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.measuring import MIB
from hookit_actors import Catalog, Engine, Session, ToolCall

_SCRIPT = ToolCall("bash", {"command": "sh cleanup.sh"})
_READING = ToolCall("bash", {"command": "grep -n total src/0/0.py"})
_FILES_PER_FOLDER = 20


class _Project:
    """A repository with three edited files and a `.env`."""

    def __init__(self, engine: Engine, folder: Path, *, tracked: int, untracked: int = 0) -> None:
        self.folder = folder
        self._env = {"HOME": str(folder.parent), "PATH": os.environ["PATH"]}
        self._write("src", tracked)
        (folder / ".gitignore").write_text(".env\n")
        self.git("init", "--quiet")
        self.git("add", "--all")
        self.git("-c", "user.name=a", "-c", "user.email=a@example.invalid", "-c", "gc.auto=0", "commit", "-qm", "a")
        for name in ("src/0/0.py", "src/0/1.py", "src/0/2.py", ".env"):
            (folder / name).write_text("edited\n")
        self._write("notes", untracked)
        catalog = Catalog.from_dict({"use": ["hookit/starter/save-checkpoints"]})
        self.session: Session = engine.session(catalog, cwd=folder, env=self._env)

    def git(self, *arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=self.folder, env=self._env, check=True, capture_output=True)

    def call(self, call: ToolCall = _SCRIPT) -> None:
        outcome = self.session.evaluate(call)
        if not outcome.passed or outcome.effects:
            raise SystemExit(f"the checkpoint was not whole: {outcome.to_dict()}")

    def _write(self, name: str, count: int) -> None:
        for number in range(count):
            path = self.folder / f"{name}/{number // _FILES_PER_FOLDER}/{number}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"total = {number}\n" * 20)
            os.utime(path, (10**9, 10**9))  # Git reads a file every time if it is as new as the index.


def _milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def _beside_git(project: _Project, git_status: Callable[[], object], rounds: int) -> dict[str, float]:
    first = _milliseconds(project.call)
    project.call()
    pairs = [(_milliseconds(project.call), _milliseconds(git_status)) for _ in range(rounds)]
    ours, gits = map(statistics.median, zip(*pairs, strict=True))
    return {"first_ms": first, "ms": ours, "git_ms": gits, "ratio": ours / gits}


def _tracked(engine: Engine, folder: Path, files: int, rounds: int) -> dict[str, dict[str, float]]:
    project = _Project(engine, folder, tracked=files)
    fresh = _beside_git(project, lambda: project.git("status"), rounds)
    # A second index stays fresh for git, while the repository's own goes stale.
    for path in folder.glob("src/*/*.py"):
        os.utime(path, (10**9 + 1, 10**9 + 1))
    second_index = folder / ".git/fresh-index"
    second_index.write_bytes((folder / ".git/index").read_bytes())
    env = {"HOME": str(folder.parent), "PATH": os.environ["PATH"], "GIT_INDEX_FILE": str(second_index)}
    stale = _beside_git(
        project, lambda: subprocess.run(["git", "status"], cwd=folder, env=env, check=True, capture_output=True), rounds
    )
    return {"fresh": fresh, "stale": stale}


def _untracked(engine: Engine, folder: Path, files: int, rounds: int) -> dict[str, float]:
    project = _Project(engine, folder, tracked=100, untracked=files)
    figures = _beside_git(project, lambda: project.git("status", "-uall"), rounds)
    before = _stored_bytes(folder.parent)
    for _ in range(rounds):
        project.call()
    return {**figures, "new_kib_each": (_stored_bytes(folder.parent) - before) / rounds / 1024}


def _beside_a_large_one(engine: Engine, home: Path, mebibytes: int, rounds: int) -> dict[str, float]:
    small = _Project(engine, home / "small", tracked=200)
    large = _Project(engine, home / "large", tracked=20)
    for number in range(5):
        with (large.folder / f"video-{number}").open("wb") as file:
            file.writelines(random.randbytes(MIB) for _ in range(mebibytes // 5))
    small.call()
    alone = statistics.median(_milliseconds(small.call) for _ in range(rounds))
    reading = statistics.median(_milliseconds(lambda: small.call(_READING)) for _ in range(rounds))
    started = time.perf_counter()
    pending = large.session.submit(_SCRIPT)
    samples = [_milliseconds(small.call)]
    while not pending.done():
        samples.append(_milliseconds(small.call))
    if _stored_bytes(home) < mebibytes * MIB:
        raise SystemExit("the large checkpoint was not whole")
    seconds = time.perf_counter() - started
    return {"ratio": statistics.median(samples) / alone, "large_seconds": seconds, "reading_ms": reading}


def _stored_bytes(home: Path) -> int:
    return sum(path.stat().st_size for path in home.glob("hookit-checkpoints/*/checkpoints.sqlite*"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tiny", action="store_true", help="only check that the benchmark runs")
    few, many, mebibytes, rounds = (20, 40, 5, 2) if parser.parse_args().tiny else (2_000, 20_000, 450, 41)
    with tempfile.TemporaryDirectory() as name, Engine(state=Path(name, "state.sqlite")) as engine:
        home = Path(name).resolve()
        figures = {
            "few": _tracked(engine, home / "few", few, rounds),
            "many": _tracked(engine, home / "many", many, rounds),
            "untracked": _untracked(engine, home / "untracked", many, rounds),
            "beside": _beside_a_large_one(engine, home, mebibytes, rounds),
        }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
