import tomllib

import pytest

from hookit_actors.hosts.agents._codex import requirements
from hookit_actors.hosts.agents._codex.setup import REGISTRATION
from hookit_actors.hosts.agents._setup.changes import CannotEdit

ENTRIES = {name: REGISTRATION.entry(name, managed=True) for name in REGISTRATION.host.events}
THEIRS = '[[hooks.PreToolUse]]\n[[hooks.PreToolUse.hooks]]\ntype = "command"\ncommand = "theirs"\n'
OLD_COMMAND = "python -I -S /old/hookit_actors/hosts/agents/client.py codex tool_call || true"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "requirements.toml"


def apply(path, entries):
    requirements.change(path, entries).apply()
    return tomllib.loads(path.read_text()) if path.exists() else None


@pytest.mark.parametrize(
    "text",
    [
        "# Ours.\n[features]\nother = true\n\n[mcp_servers]\n",
        "features.other = true\n",
        "features.a = true\nmodel = 'm'\nfeatures.b = true\n",
        "[features]\r\nhooks = true\r\n\r\n[mcp_servers]\r\n",
        'note = """\n[features]\nhooks = true  # hookit setup\n"""\n',
        f"{THEIRS}\n[mcp_servers]\n# The end.\n",
    ],
)
def test_our_entries_come_and_go_and_the_rest_stays_as_it_was(path, text):
    path.write_bytes(text.encode())
    settings = apply(path, ENTRIES)
    assert settings["features"]["hooks"] is True
    assert {name: entries[-1] for name, entries in settings["hooks"].items()} == ENTRIES
    assert not requirements.change(path, ENTRIES).alters
    apply(path, None)
    assert path.read_bytes().decode() == text


def test_a_file_that_we_made_goes_with_our_entries(path):
    apply(path, ENTRIES)
    assert apply(path, None) is None


@pytest.mark.parametrize("entries", [{"Stop": ENTRIES["Stop"]}, None], ids=["again", "remove"])
def test_what_an_administrator_adds_among_our_lines_stays_where_it_is(path, entries):
    path.write_text('[mcp_servers.docs]\ncommand = "docs"\n')
    apply(path, ENTRIES)
    later = '[[hooks.SessionEnd.hooks]]\ncommand = "theirs"\n\n# About rules.\n[rules]\n'
    path.write_text(path.read_text().replace("hooks = true", "apps = false\nhooks = true") + later)
    settings = apply(path, entries)
    assert settings["features"]["apps"] is False
    assert settings["mcp_servers"] == {"docs": {"command": "docs"}}
    assert settings["hooks"]["SessionEnd"] == [{"hooks": [{"command": "theirs"}]}]
    assert later in path.read_text()


def test_the_entries_of_release_0_2_are_taken_out(path):
    lines = ["[features]", "hooks = true", "[[hooks.PreToolUse]]", "[[hooks.PreToolUse.hooks]]"]
    lines += ['type = "command"', f'command = "{OLD_COMMAND}"']
    path.write_text("[mcp_servers]\n" + "".join(f"{line}  # hookit setup\n" for line in lines))
    apply(path, None)
    assert path.read_text() == "[mcp_servers]\n"


@pytest.mark.parametrize(
    ("text", "why"),
    [("[features]\nhooks = false\n", "switches hooks off"), ("[", "valid TOML"), ("hooks = 1", "shape")],
)
def test_a_file_that_cannot_take_our_entries_is_left_alone(path, text, why):
    path.write_text(text)
    with pytest.raises(CannotEdit, match=why) as caught:
        requirements.change(path, ENTRIES)
    assert tomllib.loads(caught.value.by_hand)["hooks"].keys() == ENTRIES.keys()
