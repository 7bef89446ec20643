"""Hosts in Node, with a JSON-RPC client from npm."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.hosts.pi.driver import NODE
from tests.support import HOOKIT, ROOT, hookit

MODULES = ROOT / ".venv/serve/node_modules"
pytestmark = pytest.mark.slow


@pytest.fixture
def node(tmp_path):
    if not (NODE.exists() and MODULES.exists()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run tests/hosts/serve/install")
    (tmp_path / "node_modules").symlink_to(MODULES)
    env = os.environ | {"PATH": f"{Path(HOOKIT).parent}:{os.environ['PATH']}"}

    def run(*arguments, input=""):
        done = subprocess.run([NODE, *arguments], cwd=tmp_path, env=env, input=input, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_many_sessions_are_answered_while_one_waits(node, tmp_path):
    script = shutil.copy(Path(__file__).with_name("many_sessions.mjs"), tmp_path)
    assert json.loads(node(script)) == {
        "ls": {"proceed": 300},
        "curl": {"proceed": 200, "refuse": 100},
        "reloaded": 200,
        "curlAfterReload": {"refuse": 300},
        "stats": {"sessions": 301, "pending": 1},
        "slow": "aborted",
        "status": 0,
    }


def test_the_manuals_example_fits_the_schemas_types_and_runs(node, tmp_path):
    example = Path(shutil.copy(ROOT / "docs/examples/host.mts", tmp_path))
    types = node(MODULES / ".bin/json2ts", input=hookit("serve", "--schema").stdout)
    (tmp_path / "methods.d.ts").write_text(types)
    check = [MODULES / ".bin/tsc", "--noEmit", "--strict", "--module", "nodenext", "--types", "node", example]
    node(*check)

    (excerpt,) = re.findall(r"```ts\n(.*?)```", (ROOT / "docs/serve.md").read_text(), re.DOTALL)
    assert set(excerpt.splitlines()) <= {line.strip() for line in example.read_text().splitlines()}
    first, second = node(example).split("\n", 1)
    assert first == "Run ls"
    assert second.startswith("Refuse cat .env: ")
    assert "hookit/starter/" in second

    example.write_text(example.read_text().replace("toolName", "tool"))
    with pytest.raises(AssertionError, match="toolName"):
        node(*check)
