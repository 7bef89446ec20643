"""The log that `PIHOOKIT_LOG_ENV` asks for."""

import json
import os
import threading
from pathlib import Path

from hookit_actors import Engine, ToolCall
from tests.support import CALL, catalog, codes, hook, until


def test_the_environment_log(tmp_path):
    with Engine(base_env={"PIHOOKIT_LOG_ENV": "TRUE", "PI_CODING_AGENT_DIR": str(tmp_path), "SECRET": "x"}) as engine:
        session = engine.session(catalog(a=hook(), b=hook(":"), c=hook(filter={"x": 1})), cwd=tmp_path)
        session.evaluate(ToolCall("t", {}))
        (log,) = until(lambda: list(tmp_path.glob(".hook-env-log/????-??-??.jsonl")))
        until(lambda: log.read_text().count("\n") == 2)
        env = {"PI_EVENT": "tool_call", "PI_CWD": str(tmp_path), "PI_TOOL_NAME": "t", "PI_TOOL_INPUT": "{}"}
        assert [json.loads(line)["env"] for line in log.read_text().splitlines()] == [env, env]
        assert log.stat().st_mode & 0o777 == 0o600
        log.unlink()
        os.mkfifo(log)  # a failure to log changes nothing
        assert codes(session.evaluate(CALL)) == [0, 0]


def test_a_hung_disk_under_the_environment_log_holds_up_no_event(tmp_path, monkeypatch):
    disk_answers = threading.Event()
    make_folder = Path.mkdir
    monkeypatch.setattr(Path, "mkdir", lambda *args, **options: disk_answers.wait() and make_folder(*args, **options))
    with Engine(base_env={"PIHOOKIT_LOG_ENV": "true", "PI_CODING_AGENT_DIR": str(tmp_path)}) as engine:
        session = engine.session(catalog(a=hook()), cwd=tmp_path)
        assert [session.submit(CALL).result(30).passed for _ in range(3)] == [True] * 3
        disk_answers.set()
    (log,) = tmp_path.glob(".hook-env-log/*")
    assert len(log.read_text().splitlines()) == 3
