import gc
import time

import pytest

from hookit_actors import CatalogError, ToolCall, TurnEnd
from hookit_actors._model.filters import compile_filter
from hookit_actors._pattern.pattern import Pattern
from tests.support import catalog, codes, hook


@pytest.mark.parametrize(
    ("filter_", "hits", "misses"),
    [
        ({}, [{}], []),
        ({"x": ["^a$", 2], "y": True}, [{"x": "a", "y": True}, {"x": 2, "y": True}], [{"x": "2", "y": True}, {"x": 2}]),
        ({"x": []}, [], [{"x": []}, {"x": "a"}]),
        ({"x": 1}, [{"x": 1.0}], [{"x": True}, {"x": "1"}, {"x": [1]}]),
        ({"x": False}, [{"x": False}], [{"x": 0}, {"x": None}]),
        ({"x": None}, [{"x": None}], [{}, {"x": "null"}]),
        ({"x": ""}, [{"x": ""}], [{"x": 1}, {"x": ["a"]}, {"x": {}}]),
        ({"toolName": "^bash$"}, [{"toolName": "read"}], []),
        ({"toolName": "^read$"}, [], [{"toolName": "read"}]),
        ({"event": ""}, [], [{}]),
        ({"e.1.t": "x"}, [{"e": [0, {"t": "x"}]}, {"e": {"1": {"t": "x"}}}], [{"e": [{"t": "x"}]}, {"e.1.t": "x"}]),
        ({"e.length": 2}, [{"e": [0, 0]}, {"e": {"length": 2}}], [{"e": "ab"}, {"e": {"a": 0, "b": 0}}]),
        ({"e.0": "a"}, [{"e": ["a"]}], [{"e": "a"}]),
        ({"e.00": "a"}, [], [{"e": ["a"]}]),
        ({"e.-1": "a"}, [], [{"e": ["a"]}]),
        ({"x": "\\.md$"}, [{"x": "a.md"}], [{"x": "a.md\n"}]),
        ({"x": "^.$"}, [{"x": "é"}, {"x": "\ud800"}], [{"x": "😀"}, {"x": "\r"}, {"x": "\u2028"}]),
        ({"x": "^\\w\\b\\s"}, [{"x": "a\ufeff"}], [{"x": "é "}, {"x": "a\x1c"}]),
        ({"x": "^\\u{2}$"}, [{"x": "uu"}], [{"x": "\x02"}]),
        ({"x": "(?<!//.*)log"}, [{"x": "// a\nlog"}], [{"x": "// a log"}]),
        ({"x": "^(?:(a)|b)+\\1$"}, [{"x": "ab"}, {"x": "aa"}], [{"x": "aba"}]),
        ({"x": [f"^v{n}$" for n in range(100)]}, [{"x": "v99"}], [{"x": "v100"}]),
        (
            dict.fromkeys("abcdefgh", "y"),
            [dict.fromkeys("abcdefgh", "y")],
            [{**dict.fromkeys("abcdefg", "y"), "h": ""}],
        ),
        ({"x": ".*\\.env"}, [{"x": "a" * 2_000_000 + ".env"}], [{"x": "a" * 100_000}, {"x": ".en" * 2_000_000}]),
        ({"x": "\\w+@\\w+\\.com"}, [], [{"x": "@.com" + "a" * 300_000}]),
    ],
)
def test_what_a_filter_matches(session_of, filter_, hits, misses):
    session = session_of(a=hook("false", filter=filter_))
    got = [codes(session.evaluate(ToolCall("bash", arguments))) for arguments in hits + misses]
    assert got == [[1]] * len(hits) + [[]] * len(misses)


def test_other_events_are_matched_on_their_name_and_fields(session_of):
    session = session_of(a=hook("false", "turn_end", filter={"event": "^turn", "turnIndex": [2, 3]}))
    assert [session.evaluate(TurnEnd(index)).passed for index in (1, 2)] == [True, False]


@pytest.mark.slow
def test_a_runaway_pattern_fails_its_hook_and_no_other(session_of):
    session = session_of(a=hook(filter={"x": "^(a+)+$"}), b=hook("exit 3"))
    outcome = session.evaluate(ToolCall("t", {"x": "a" * 60 + "!"}))
    assert codes(outcome) == ["timeout", 3]
    assert "filter timed out" in outcome.native.reason
    assert codes(session.evaluate(ToolCall("t", {"x": "a" * 60}))) == [0, 3]


def test_a_key_that_surely_misses_spares_the_runaway_one(session_of):
    session = session_of(a=hook("false", filter={"x": "^(a+)+$", "y": 1}))
    assert session.evaluate(ToolCall("t", {"x": "a" * 60 + "!", "y": 2})).passed


@pytest.mark.parametrize("source", ["^(a+)+$", "a.*b.*c.*d", "^dcb(?:a|a){1,40}b", "(?:){100000000}a", "(?=(a*)*b)"])
def test_a_search_that_could_be_slow_never_runs_in_the_host(source):
    assert Pattern(source).quick_search("dcb" + "a" * 500) is None


@pytest.mark.parametrize("source", ["(", "[b-a]", "a**", "(?i)a", "(?P<n>a)", "(?<n>a)\\k<m>", "(" * 60 + ")" * 60])
def test_an_invalid_pattern_is_a_catalog_error(source):
    with pytest.raises(CatalogError, match=r'local/a: filter\."x": .* is not a JavaScript regular expression'):
        catalog(a=hook(filter={"x": source}))


def test_a_catalog_too_large_to_match_in_one_go(session_of):
    session = session_of(**{f"h{n}": hook("false", filter={"toolName": f"^t{n}$"}) for n in range(5000)})
    for n in [4999] * 20 + [0, 2500, 4999]:
        assert [result.hook_ref for result in session.evaluate(ToolCall(f"t{n}", {})).results] == [f"local/h{n}"]


def test_may_match_tool():
    entries = catalog(a=hook(filter={"toolName": ["^bash$", "rit"], "x": 1}), b=hook()).entries
    assert [entries["local/a"].may_match_tool(name) for name in ("bash", "write", "bash\n")] == [True, True, False]
    assert entries["local/b"].may_match_tool("anything")


@pytest.mark.parametrize("arrange", [list, "|".join, lambda names: rf"(?i:\b(?:{'|'.join(names)})\b)"])
@pytest.mark.slow
def test_a_blocklist_of_thousands_of_names(session_of, arrange):
    names = [rf"host{n}\.example\.com" for n in range(6000)]
    session = session_of(a=hook("false", filter={"x": arrange(names)}))
    texts = ["ls", "curl host5999.example.com", "curl host6000.example.com " * 100]
    assert [codes(session.evaluate(ToolCall("t", {"x": text}))) for text in texts] == [[], [1], []]


@pytest.mark.parametrize(
    ("filter_", "limit"),
    [
        ({str(n): 1 for n in range(1001)}, "1,000 keys"),
        ({"x." * 1000: 1}, "1,000 keys"),
        ({"x": list(range(20_001))}, "20,000 values"),
        ({"x": "a" * 300_000, "y": "b" * 300_000}, "500,000 characters"),
        ({"x": ["." * 30_000, r"\s" * 30_000]}, "compiled in time"),
    ],
)
def test_too_large_a_filter_is_refused(filter_, limit):
    with pytest.raises(CatalogError, match=f"{limit}.*split it"):
        catalog(a=hook(filter=filter_))


@pytest.mark.parametrize(
    ("sources", "text"),
    [
        (["|".join(f"{'a' * 94}{j:x}Z{i % 10}a" for j in range(16)) for i in range(32)], "a" * 29_000),
        ([f"x{n}" for n in range(32)], "0123456789" * 190_000),
        ([f"(?i:x{n})" for n in range(32)], "\u0130" * 150_000),
        ([rf"[\u0100-\u{0x6000 + n:x}]" for n in range(32)], "a"),
    ],
    ids=["overlapping needles", "long scans", "lowering", "compiling"],
)
@pytest.mark.slow
def test_the_quick_searches_of_a_key_do_not_add_up(sources, text):
    (condition,) = compile_filter({"x": tuple(sources)}, "tool_call")
    gc.collect()
    started_at = time.thread_time()
    assert condition.holds(text) is not True
    assert time.thread_time() - started_at < 0.03


def test_a_worker_too_tries_quick_answers_first(session_of):
    runaway = "^(a+)+$"
    session = session_of(
        misses=hook("exit 1", filter={"x": runaway, **dict.fromkeys("abcdef", ""), "y": "^no$"}),
        hits=hook("exit 2", filter={"x": [runaway, *(f"^v{n}" for n in range(40)), "!$"]}),
    )
    assert codes(session.evaluate(ToolCall("t", {**dict.fromkeys("abcdefy", ""), "x": "a" * 60 + "!"}))) == [2]
