"""The manual's page and examples, and the extras."""

import os
import re
import subprocess
import sys

import pytest

from tests.hosts.frameworks.offline import OFFLINE
from tests.support import ROOT

DOCS = ROOT / "docs"
ADAPTERS = {"pydantic_ai": "pydantic_ai", "langchain": "langchain", "openai_agents": "agents"}  # and their packages


def python(*arguments):
    environment = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], **OFFLINE}
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, env=environment, timeout=100)


@pytest.mark.parametrize(("index", "adapter"), list(enumerate(ADAPTERS)))
def test_the_example_blocks_a_force_push_and_the_page_quotes_it(index, adapter):
    example = DOCS / "examples" / f"guard_{adapter}.py"
    done = python(example)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Published history stays as it is" in done.stdout
    assert "ran git" not in done.stdout
    excerpt = re.findall(r"```python\n(.*?)```", (DOCS / "frameworks.md").read_text(), re.DOTALL)[index]
    assert set(excerpt.splitlines()) <= {line.strip() for line in example.read_text().splitlines()}


@pytest.mark.parametrize(("adapter", "package"), [*ADAPTERS.items(), ("claude_agent_sdk", "claude_agent_sdk")])
def test_a_missing_extra_is_named(adapter, package):
    done = python("-c", f"import sys; sys.modules[{package!r}] = None; import hookit_actors.hosts.{adapter}")
    assert f"needs the extra `{adapter.replace('_', '-')}`" in done.stderr.splitlines()[-1]


def test_the_core_imports_no_framework():
    done = python("-c", "import sys, hookit_actors.hosts; print(*sys.modules)")
    assert "hookit_actors" in done.stdout.split()
    assert not {*ADAPTERS.values(), "pydantic"} & set(done.stdout.split())
