"""While no Catalog has been loaded, a prompt is stopped if there may be a Hook for it, and only then."""

import json
import sys
from pathlib import Path

import pytest

from hookit_actors._catalog import managed
from hookit_actors.hosts.pi import _broken, _events
from tests.support import hook, write_catalog

PROMPT_HOOK = hook("false", "user_prompt", filter={"prompt": "s3cret"})


@pytest.fixture
def without_engine(pi):
    pi.launch_with(sys.executable, str(pi.home / "no-python"))
    return pi


def in_the_global_file(pi):
    return pi.hooks(paste=PROMPT_HOOK)


def in_utf_16_with_an_escape(pi):
    file = in_the_global_file(pi)
    file.write_text(file.read_text().replace("user_prompt", "user\\u005Fprompt"), encoding="utf-16")


def in_a_managed_file(pi):
    write_catalog(pi.home / "managed" / "policy.json", paste=PROMPT_HOOK)
    pi.env[managed.FOLDER_VARIABLE] = "~/managed"


def in_an_approved_file_that_has_since_gone(pi):
    file = pi.project_hooks(paste=PROMPT_HOOK)
    assert pi.hookit("trust", "--yes").returncode == 0
    file.unlink()


def behind_a_dangling_link(pi):
    (pi.agent_dir / "hookit.json").symlink_to(pi.home / "not-mounted")


@pytest.mark.parametrize(
    "save",
    [
        in_the_global_file,
        in_utf_16_with_an_escape,
        in_a_managed_file,
        in_an_approved_file_that_has_since_gone,
        behind_a_dangling_link,
    ],
)
def test_without_an_engine_a_prompt_fails_closed_if_a_hook_may_be(without_engine, save):
    save(without_engine)
    done = without_engine.print(arguments=["--approve"])
    assert "could not evaluate this input, so it fails closed: the engine process cannot start" in done.stderr
    assert without_engine.shown() == []


def test_without_an_engine_other_hooks_and_unapproved_files_stop_no_prompt(without_engine):
    without_engine.hooks(guard=hook("false"))
    without_engine.project_hooks(paste=PROMPT_HOOK)
    without_engine.print(arguments=["--approve"])
    assert len(without_engine.shown()) == 1


@pytest.mark.parametrize(
    ("written", "stopped"),
    [
        ("user_promt", ["user_prompt"]),
        ("UserPromptSubmit", ["user_prompt"]),
        ("user\\u005fprompt", ["user_prompt"]),
        ("session_before_compakt", ["session_before_compact"]),
        ("session_before_forks", []),
        ("tool_cal", []),
    ],
)
def test_a_broken_file_stops_the_events_that_it_means(agent_dir, tmp_path, written, stopped):
    agent_dir.mkdir(parents=True)
    (agent_dir / "hookit.json").write_text(f'{{"local": {{"mine": {{"event": "{written}"')
    assert _broken.events_to_stop(str(tmp_path), trusted=True) == stopped


def test_the_extensions_table_is_pythons():
    table = json.loads((Path(_broken.__file__).parent / "extension" / "catalog-files.json").read_text())
    assert table["stoppable"] == {_events.pi_names([name])[0]: name for name in _broken._STOPPABLE}
    assert table["managedVariable"] == managed.FOLDER_VARIABLE
    assert f'Path("{table["managedFolder"]}")' in Path(managed.__file__).read_text()  # Tests change the constant.
