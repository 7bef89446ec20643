"""The programs in the last release's manual run on this code. They are read from git's history."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.hosts.frameworks.offline import OFFLINE
from tests.support import hookit, unpack_last_release


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    folder = unpack_last_release(tmp_path_factory.mktemp("last-release"))
    shutil.rmtree(folder / "hookit_actors")  # Otherwise the programs would import that, and not this code.
    return folder


def python(manual, *arguments):
    environment = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], **OFFLINE}
    done = subprocess.run([sys.executable, *arguments], cwd=manual, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize(
    ("program", "says"),
    [
        ("multi_tenant.py", "someone@globex has 7 Evaluations"),
        ("guard_langchain.py", "Published history stays as it is"),
        ("guard_openai_agents.py", "Published history stays as it is"),
        ("guard_pydantic_ai.py", "Published history stays as it is"),
    ],
)
def test_its_examples_run(manual, program, says):
    assert says in python(manual, f"docs/examples/{program}")


@pytest.mark.parametrize("page", ["README.md", "docs/embedding.md", "docs/custom-actors.md"])
def test_the_code_on_its_pages_runs(manual, page):
    blocks = re.findall(r"^```python\n(.*?)^```", (manual / page).read_text(), re.DOTALL | re.MULTILINE)
    assert blocks
    python(manual, "-c", "\n".join(blocks))


def test_its_example_catalog_judges_as_it_did(manual):
    done = hookit("run", "--config", "docs/examples/hookit.json", "docs/examples/events.jsonl", cwd=manual)
    assert (done.returncode, done.stderr) == (1, "")
    assert "4 pass, 1 block, 1 patch" in done.stdout
