"""The scripts that a Hook carries, as its commands find them."""

import pytest

from hookit_actors import CatalogError, Engine, ToolCall
from tests.support import CALL, catalog, codes, hook, until

ODD = ['it\'s "$HOME" `x` \\n %s {0} é', "", "EOF", "\t"]


@pytest.fixture
def temporary(tmp_path):
    folder = tmp_path / "temporary files"
    folder.mkdir()
    return folder


@pytest.fixture
def evaluate(tmp_path, temporary):
    with Engine() as engine:

        def evaluate(entry, event=CALL, folder=temporary):
            return engine.session(catalog(a=entry), cwd=tmp_path, env={"TMPDIR": str(folder)}).evaluate(event)

        yield evaluate


def test_the_text_and_the_name_arrive_as_they_are(evaluate, tmp_path):
    name = "-lib/it's $(a).txt"
    assert evaluate(hook('cp "$HOOKIT_SCRIPTS"/*/*.txt .', scripts={name: ODD}))
    assert (tmp_path / "it's $(a).txt").read_text() == "\n".join(ODD) + "\n"


def test_the_command_keeps_its_stdin_arguments_and_exit_code(evaluate, tmp_path):
    scripts = {"a.sh": ["#!/bin/sh", 'grep -q toolName && echo "$@" >arguments', "exit 3"]}
    entry = hook('exec "$HOOKIT_SCRIPTS/a.sh" "$@" # the end', scripts=scripts, stdin=True, match={"writes": "*.py"})
    assert codes(evaluate(entry, ToolCall("write", {"path": "a.py", "content": ""}))) == [3]
    assert (tmp_path / "arguments").read_text() == f"{tmp_path}/a.py\n"


def test_each_command_gets_a_fresh_copy(evaluate):
    entry = hook('"$HOOKIT_SCRIPTS/a.sh"', when='echo true >"$HOOKIT_SCRIPTS/a.sh"', scripts={"a.sh": ["exit 4"]})
    assert codes(evaluate(entry)) == [4]


@pytest.mark.parametrize("shell", ["exit 0", "exit 1", "exec true", "trap : EXIT"])
def test_nothing_is_left_behind(evaluate, temporary, shell):
    evaluate(hook(f'test -d "$HOOKIT_SCRIPTS" && touch ran; {shell}', scripts={"a": []}))
    assert (temporary.parent / "ran").exists()
    until(lambda: not list(temporary.iterdir()))


def test_a_timeout_is_still_a_timeout(evaluate):
    assert codes(evaluate(hook("sleep 60", scripts={"a": []}, timeout=0.1))) == ["timeout"]


def test_a_when_that_gave_no_answer_is_not_a_no(evaluate, tmp_path):
    declines = hook(when="exit 1", scripts={"a": []})
    assert codes(evaluate(declines)) == []
    assert codes(evaluate(declines, folder=tmp_path / "absent")) == ["signal"]
    assert codes(evaluate({**declines, "scripts": {"a": [], "a/b": []}})) == ["signal"]
    assert codes(evaluate(hook(when='"$HOOKIT_SCRIPTS/a"', scripts={"a": ["#!/bin/sh", "kill $$"]}))) == ["signal"]
    assert codes(evaluate({**declines, "when": "if"})) == ["not-started"]


@pytest.mark.parametrize("scripts", [["a.sh"], {"a": "text"}, {"/a": []}, {"a/../../b": []}, {"a": ["\0"]}])
def test_what_a_catalog_cannot_carry(scripts):
    with pytest.raises(CatalogError, match="local/a: scripts"):
        catalog(a=hook(scripts=scripts))
