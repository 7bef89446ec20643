import subprocess
import sys

import pytest

from tests.support import install_example_plugin

PROGRAM = """
import pathlib, sys
from hookit_actors._engine.plugins import plugins_are_current
from hookit_actors._engine.registry import ACTORS

ACTORS.find(sys.argv[1]).load()
assert plugins_are_current()
pathlib.Path(sys.argv[2]).write_text("# changed")
print(plugins_are_current())
"""


@pytest.mark.parametrize(
    ("actor", "changed", "is_current"),
    [
        ("needs-ticket", "acme_hooks.py", False),
        ("needs-ticket", "a_dependency.py", False),
        ("needs-ticket", "acme_hooks-1.0.dist-info/other", True),
        ("budget", "acme_hooks.py", True),
    ],
)
def test_a_process_notices_when_a_plugin_that_it_uses_may_have_changed(tmp_path, actor, changed, is_current):
    install_example_plugin(tmp_path)
    command = [sys.executable, "-B", "-c", PROGRAM, actor, changed]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == f"{is_current}\n"
