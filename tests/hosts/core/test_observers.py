import asyncio
import json
import shutil

import pytest

from hookit_actors import Observer
from hookit_actors.hosts._core import observers
from hookit_actors.hosts._core.engine import open_engine
from tests.hosts.agents.conftest import lone_caller  # noqa: F401
from tests.hosts.agents.kit import refusal
from tests.support import CALL, ROOT, catalog, hook, until


def warnings_of_one_call():
    warnings = []
    with open_engine(warn=lambda text, _: warnings.append(text)) as engine:
        assert not engine.session(catalog(no=hook("false"))).evaluate(CALL).passed
    return warnings


def test_the_stored_sample_enables_the_audit_log(agent_dir):
    agent_dir.mkdir(parents=True)
    shutil.copy(ROOT / "tests/formats/hookit-observers.json", agent_dir)
    assert warnings_of_one_call() == []
    assert "payloads" in json.loads((agent_dir.parents[1] / "audit.jsonl").read_text())


class NeedsLoop(Observer):
    def __init__(self):
        asyncio.get_running_loop()

    async def observe(self, record):
        pass


def test_one_that_cannot_start_is_reported_and_the_others_run(tmp_path, monkeypatch):
    stock = observers.OBSERVERS.stock
    monkeypatch.setitem(stock, "async", f"{__name__}:NeedsLoop")
    monkeypatch.setitem(stock, "second", stock["audit"])
    monkeypatch.setitem(stock, "no-observer", "builtins:dict")
    log = tmp_path / "audit.jsonl"
    enabled = {"gone": {}, "second": {"path": f"{tmp_path}/gone/a"}, "no-observer": {}, "async": {}}
    observers.write_enabled(enabled | {"audit": {"path": str(log)}})
    gone, failing, wrong = warnings_of_one_call()
    assert '"gone" does not run (no Observer is named' in gone
    assert '"second" does not run (FileNotFoundError' in failing
    assert '"no-observer" does not run (TypeError' in wrong
    assert json.loads(log.read_text())["outcome"] == "block"


def test_a_broken_file_is_reported_and_the_hooks_still_judge(agent_dir):
    agent_dir.mkdir(parents=True)
    observers.observers_file().write_text("{")
    (warning,) = warnings_of_one_call()
    assert "hookit-observers.json" in warning


@pytest.mark.slow
def test_the_server_follows_the_users_choice_from_the_next_call_and_never_a_projects(lone_caller):  # noqa: F811
    caller = lone_caller
    log = caller.home / "audit.jsonl"
    caller.catalog(no=hook("false"))
    shutil.copy(ROOT / "tests/formats/hookit-observers.json", caller.project / ".pi")
    assert "local/no" in refusal(caller.call(tool_use_id="before"))
    assert not log.exists()

    caller.hookit("actors", "enable", "audit", "--with", '{"path": "~/audit.jsonl"}')
    assert "local/no" in refusal(caller.call(tool_use_id="during"))
    until(log.read_text)
    caller.hookit("actors", "disable", "audit")
    assert "local/no" in refusal(caller.call(tool_use_id="after"))
    caller.hookit("server", "stop")
    assert [json.loads(line)["toolCallId"] for line in log.read_text().splitlines()] == ["during"]
