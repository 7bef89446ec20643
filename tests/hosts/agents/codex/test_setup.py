"""Codex's trust in our entries."""

import json

import pytest

from tests.hosts.agents.driver import merge_json
from tests.support import hook


@pytest.mark.timeout(300)
def test_it_is_guarded_without_an_entry_for_waiting(machine):
    machine.set_up("codex", no=hook("false"))
    file = machine.home / ".codex/hooks.json"
    hooks = json.loads(file.read_text())["hooks"]
    del hooks["PermissionRequest"]
    merge_json(file, hooks=hooks)
    examined = machine.hookit("doctor", "codex")
    assert examined.returncode == 0, examined.stdout
    assert "Hooks on agent_waiting do not run yet" in examined.stdout
