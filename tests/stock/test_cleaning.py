"""No secret reaches the file or its journal, and nothing long does."""

import json

import pytest

from hookit_actors import Context, Engine, ToolCall, UserPrompt
from hookit_actors.stock import History
from hookit_actors.stock import _cleaning as cleaning
from hookit_actors.stock._history.time_shares import TimeShares
from tests.stock.history.kit import bash, blocked, entries, on_disk, recorded
from tests.support import catalog, hook, until

TOKEN = "tok_" + "Z" * 20
PATTERNS = [
    r"tok_Z{20}",
    r"BEGIN\nZ+\nEND",
    r'key="Z+"',
    r"clé=Z+",
    r"\bword_Z+",
    r"^Z+$",
    r'(?<="password": ?")[^"]+',
    r"4111\d{12}",
]
HIDE = hook(None, "tool_result", redact=PATTERNS)


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ({"command": f"curl -u {TOKEN} x"}, {"command": "curl -u [redacted] x"}),
        ({"env": {TOKEN: "x"}}, {"env": {"[redacted]": "[redacted]"}}),
        ({"a": [{"b": [TOKEN, 1]}]}, {"a": [{"b": ["[redacted]", 1]}]}),
        ({"a": "BEGIN\nZZZZ\nEND"}, {"a": "[redacted]"}),
        ({"a": 'key="ZZZZ"'}, {"a": "[redacted]"}),
        ({"a": "clé=ZZZZ"}, {"a": "[redacted]"}),
        ({"a": "x\nword_ZZZZ"}, {"a": "x\n[redacted]"}),
        ({"a": "ZZZZ"}, {"a": "[redacted]"}),
        ({"password": "aZZZZ", "user": "root"}, {"password": "[redacted]", "user": "root"}),
        ({"card": 4111111111111111}, {"card": "[redacted]"}),
        ({"a": "x" * 990 + TOKEN + "y" * 300_000}, {"a": "x" * 990 + "[redacted]…"}),
        ({"x" * 990 + TOKEN: 1}, {"x" * 990 + "[redacted]": "[redacted]"}),
    ],
    ids=range(12),
)
def test_an_input_is_redacted_before_it_is_escaped_or_cut(path, given, kept):
    with recorded(path, a=hook("false"), hide=HIDE) as session:
        session.evaluate(ToolCall("tool", given))
        (entry,) = until(lambda: entries(path))
        written = on_disk(path)  # while the journal is there
    assert entry.input == kept
    assert b"ZZZZ" not in written
    assert b"41111111" not in written


def test_every_other_text_is_redacted_too(path, tmp_path):
    folder = tmp_path / TOKEN
    folder.mkdir()
    swap = hook(f"echo '{json.dumps({'command': TOKEN})}'", output="input")
    hooks = catalog(swap=swap, ask=hook("false", onFail="ask"), prompt=hook("false", "user_prompt"), hide=HIDE)
    call = ToolCall(TOKEN, {"command": "ls"}, tool_call_id=TOKEN)
    with Engine(observers=[lambda: History(path)]) as engine:
        session = engine.session(hooks, cwd=folder, id=TOKEN, group=TOKEN)
        session.evaluate(call, context=Context(host=TOKEN))
        session.record_answer(call, approved=True, by=TOKEN)
        session.evaluate(UserPrompt(f"use {TOKEN}"))
        session.close()
    asked, prompted = entries(path)
    assert (asked.changed_input, asked.answered_by) == ({"command": "[redacted]"}, "[redacted]")
    assert prompted.input == {"prompt": "use [redacted]"}
    assert b"ZZZZ" not in on_disk(path)


def test_text_that_cannot_be_redacted_is_withheld(path):
    with recorded(path, a=hook("false"), hide=hook(None, "tool_result", redact=["(a+)+\\1$"])) as session:
        session.evaluate(bash("a" * 60 + "!"))
    (entry,) = entries(path)
    assert (entry.input, entry.outcome) == ({"command": "[withheld]"}, "block")


@pytest.mark.slow
def test_a_group_whose_patterns_run_away_stops_holding_up_the_entries_of_another(path):
    runaway = catalog(a=hook("false"), hide=hook(None, "tool_result", redact=["(a+)+\\1$"]))
    with Engine(observers=[lambda: History(path)]) as engine:
        slow = engine.session(runaway, group="slow")
        other = engine.session(catalog(a=hook("false"), hide=HIDE), group="other")
        for _ in range(200):  # minutes of searching
            slow.evaluate(bash("a" * 60 + "!"))
        other.evaluate(bash(f"use {TOKEN}"))
        until(lambda: len(entries(path)) == 201, seconds=60)
    *_, unread, last = entries(path)
    assert (unread.input, unread.outcome) == ({"[withheld]": "[withheld]"}, "block")
    assert (last.group, last.input) == ("other", {"command": "use [redacted]"})


def test_a_group_earns_its_time_back(monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 0)
    shares = TimeShares()
    shares.charge("slow", 6)
    assert [shares.is_used_up(owner) for owner in ("slow", "other")] == [True, False]
    monkeypatch.setattr("time.monotonic", lambda: 11)
    assert not shares.is_used_up("slow")


def test_once_its_time_is_up_the_rest_is_withheld_unread(monkeypatch):
    monkeypatch.setattr(cleaning, "_TIMEOUT_SECONDS", 0)
    assert cleaning.SecretCleaner(pytest.fail).input("tool", {"a": "b"}) == {"[withheld]": "[withheld]"}


@pytest.mark.parametrize(
    "bulk",
    [
        {"note": "x" * 3_000_000},
        {"list": list(range(50_000))},
        {f"key{number}": "x" * 2000 for number in range(1000)},
        {f"{number}{'x' * 2000}": [] for number in range(1000)},
    ],
    ids=["text", "list", "values", "keys"],
)
def test_a_large_input_is_cut_but_keeps_its_path(path, history, bulk):
    history.observe(blocked("", event=ToolCall("write", {**bulk, "path": "a.txt"})))
    (entry,) = entries(path)
    written = json.dumps(entry.input, ensure_ascii=False)
    assert entry.input["path"] == "a.txt"
    assert "…" in written
    assert len(written) < 6500


def test_values_that_sqlite_or_json_would_refuse(path, history):
    given = {"\ud800": "a\0b\udcff", "n": float("nan"), "plain": [None, True, 1.5, {}]}
    history.observe(blocked("", event=ToolCall("t\udcff", given)))
    (entry,) = entries(path)
    assert entry.tool_name == "t\\udcff"
    assert entry.input == {"\\ud800": "a\0b\\udcff", "n": "NaN", "plain": [None, True, 1.5, {}]}


def test_secrets_are_hidden_with_no_redact_hook(path):
    with recorded(path, a=hook("false")) as session:
        session.evaluate(ToolCall("write", {"path": ".env", "content": "A=ZZZZ"}))
        session.evaluate(bash("git push https://bob:ZZZZ@example.org/a.git"))
        session.evaluate(ToolCall("fetch", {"headers": {"Authorization": "Basic ZZZZ", "Accept": "text"}}))
        session.evaluate(
            ToolCall("deploy", {"env": [{"name": "MY_TOKEN", "value": "ZZZZ"}, {"name": "A", "value": 1}]})
        )
    assert [entry.input for entry in entries(path)] == [
        {"path": ".env", "content": "[6 characters]"},
        {"command": "git push https://bob:[redacted]@example.org/a.git"},
        {"headers": {"Authorization": "[redacted]", "Accept": "text"}},
        {"env": [{"name": "MY_TOKEN", "value": "[redacted]"}, {"name": "A", "value": 1}]},
    ]
    assert b"ZZZZ" not in on_disk(path)
