"""What was written against a release works with this one. Each folder holds a release's own files, unchanged."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.hosts.frameworks.offline import OFFLINE
from tests.test_public_api import PROMISED

HERE = Path(__file__).parent
_PYTHON_LINE = re.compile(r"(?P<name>[\w.]+)(?P<signature>\(.*\))?(?P<kind> async)?(?P<rest>.*)")


def parameters(signature):
    """Those that go by position, in order, and those that go by name, each with its default."""
    arguments = ast.parse(f"def f{signature or '()'}: ...").body[0].args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults + arguments.kw_defaults
    names = [each.arg for each in positional + arguments.kwonlyargs]
    with_defaults = {name: default and ast.unparse(default) for name, default in zip(names, defaults, strict=True)}
    return names[: len(positional)], with_defaults


def is_kept(old_line, new_lines):
    if old_line in new_lines or old_line.startswith("hookit "):
        return old_line in new_lines
    old = _PYTHON_LINE.fullmatch(old_line)
    new = next((each for each in map(_PYTHON_LINE.fullmatch, new_lines) if each["name"] == old["name"]), None)
    if new is None or new["kind"] != old["kind"] or not new["rest"].startswith(old["rest"]):
        return False
    (old_order, old_defaults), (new_order, new_defaults) = parameters(old["signature"]), parameters(new["signature"])
    are_optional = all(default for name, default in new_defaults.items() if name not in old_defaults)
    return new_order[: len(old_order)] == old_order and new_defaults.items() >= old_defaults.items() and are_optional


@pytest.mark.parametrize("surface", sorted(HERE.glob("*/public_api.txt")), ids=lambda path: path.parent.name)
def test_the_surface_has_only_grown(surface):
    assert [line for line in surface.read_text().splitlines() if not is_kept(line, PROMISED)] == []


@pytest.mark.parametrize(
    "new", ["m.g(a, *, b=1)", "m.f(a)", "m.f(a, *, b=2)", "m.f(c, a, *, b=1)", "m.f(a, *, b=1, c)"]
)
def test_a_break_is_noticed(new):
    assert not is_kept("m.f(a, *, b=1)", [new])


@pytest.mark.parametrize(
    ("program", "says"),
    [
        ("0.1.0/multi_tenant.py", "8 Evaluations are in the audit log"),
        ("0.1.0/guard_langchain.py", "Published history stays as it is"),
        ("0.1.0/guard_openai_agents.py", "Published history stays as it is"),
        ("0.1.0/guard_pydantic_ai.py", "Published history stays as it is"),
    ],
)
def test_its_examples_run(program, says):
    environment = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], **OFFLINE}
    done = subprocess.run([sys.executable, HERE / program], capture_output=True, text=True, env=environment)
    assert (done.returncode, done.stderr, says in done.stdout) == (0, "", True)
