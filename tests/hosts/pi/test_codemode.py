"""Tool calls that a script makes. It gets `structuredContent`, which can hold more than the `content` for a model."""

import json

import pytest

from tests.hosts.pi.driver import codemode
from tests.support import hook

FIRST_LINE = (
    "const { output } = await tools.bash({ command: 'cat long' }); return [...output.split('\\n')[0]].join(' ')"
)


@pytest.fixture(autouse=True)
def long_file(pi):
    pi.settings(defaultTools=["+codemode"])
    (pi.project / "long").write_text("key=s3cret\n" + "filler\n" * 5000)


def test_hooks_judge_all_that_a_script_can_read(pi):
    pi.hooks(scan=hook("! grep -q s3cret", "tool_result", stdin=True))
    password = "const { rows } = await tools.odd({ kind: 'structured' }); return [...rows[0].password].join(' ')"
    clean = "return (await tools.bash({ command: 'seq 5000' })).output.slice(0, 4)"
    pi.print([codemode(FIRST_LINE)], [codemode(password)], [codemode(clean)])

    cut, structured, passed = pi.results()
    assert "s 3 c" not in json.dumps(pi.transcript())
    assert "local/scan" in cut
    assert "local/scan" in structured
    assert "1\n2\n" in passed


def test_hooks_see_nothing_twice(pi):
    pi.hooks(log=hook('printf "[%s]" "$PI_TOOL_RESULT" >>seen', "tool_result", filter={"toolName": "bash|read|odd"}))
    (pi.project / "short").write_text("text")
    calls = ["bash({ command: 'printf hi' })", "read({ path: 'short' })", "odd({ kind: 'structured' })"]
    pi.print([codemode("".join(f"await tools.{call};" for call in calls))])
    assert (pi.project / "seen").read_text() == "[hi][text][one row\nrows.0.password: first line\ns3cret]"
