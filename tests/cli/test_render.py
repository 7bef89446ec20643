"""How `hookit run` shows an ask, a change, a warning and added context."""

import re
from pathlib import Path

from tests.cli.kit import ABILITIES, bash, lines, result, said
from tests.support import write_catalog


def shown(event, status):
    text = said("run", "--config", write_catalog(Path("h.json"), **ABILITIES), input=lines(event), status=status)
    return [line.strip() for line in re.sub(r"  [\d.]+ ms", "", text).splitlines()]


def test_an_ask():
    assert shown(bash("kubectl delete"), 1)[:2] == ["ask     tool_call bash: kubectl delete  (line 1)", "✗ local/ask"]


def test_a_changed_input():
    assert shown(bash("npm ci"), 1)[:3] == [
        "change  tool_call bash: npm ci  (line 1)",
        "~ local/swap",
        '│ input: {"command": "pnpm i"}',
    ]


def test_a_changed_result():
    assert shown(result("a password=x b"), 1)[1:3] == ["~ local/hide", "│ result: a password=[redacted] b"]


def test_a_warning_is_shown_once():
    text = shown(bash("cat a"), 0)
    assert text[1] == "! local/warn, failed, but not enforced"
    assert sum("Prefer read" in line for line in text) == 1


def test_added_context():
    assert shown({"event": "user_prompt", "prompt": "hello"}, 0)[:3] == [
        "pass    user_prompt: hello  (line 1)",
        "✓ local/tell",
        "│ context from local/tell: on main",
    ]
