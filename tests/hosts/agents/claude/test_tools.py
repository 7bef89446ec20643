import re

import pytest

from hookit_actors.hosts.agents._claude import results, tools
from tests.hosts.agents.driver import program

EDITS = [{"old_string": "x", "new_string": "y", "replace_all": True}, {"old_string": "z", "new_string": ""}]
SEEN = {"path": "a", "edits": [{"oldText": "x", "newText": "y", "replace_all": True}, {"oldText": "z", "newText": ""}]}


def test_the_tables_of_calls_and_of_results_agree_on_which_tools_write():
    assert set(results.WRITING_TOOLS) == {name for name, tool in tools.TOOLS.items() if tool.name in ("write", "edit")}
    assert results._SHAPES.keys() <= {*tools.TOOLS, *tools.OTHER_TOOLS}


def test_multi_edit_is_an_edit_and_takes_a_rewrite():
    tool = tools.TOOLS["MultiEdit"]
    call = {"file_path": "a", "edits": EDITS}
    assert tool.parts(call) == [("edit", SEEN)]
    assert tool.rewritten(call, SEEN | {"path": "b"}) == {"file_path": "b", "edits": EDITS}
    assert tool.rewritten(call, SEEN | {"file_path": "unjudged"}) is None
    assert tool.rewritten(call, SEEN | {"edits": "none"}) is None


def test_a_watched_socket_is_a_url():
    ((_, seen),) = tools.TOOLS["Monitor"].parts({"ws": {"url": "wss://example.org"}})
    assert seen["url"] == "wss://example.org"


def test_every_field_of_claude_codes_own_list_that_names_a_file_or_a_command_is_judged():
    if program("claude") is None:
        pytest.skip("the agents are not installed: run tests/hosts/agents/install")
    declared = (program("claude").parents[1] / "claude-code/sdk-tools.d.ts").read_text()
    inputs = re.findall(r"^export interface (?:File)?(\w+)Input \{$(.*?)^\}", declared, re.MULTILINE | re.DOTALL)
    assert len(inputs) > 30
    unjudged = []
    for name, body in inputs:
        known = {"path", "file_path", "command", *tools.FILE_FIELDS.get(name, ())}
        known.update(tools.TOOLS[name].fields if name in tools.TOOLS else ())
        fields = re.findall(r"^  (\w*(?:path|file|dir|command)s?)\??:", body, re.MULTILINE | re.IGNORECASE)
        unjudged += [(name, field) for field in fields if field not in known]
    assert unjudged == []
