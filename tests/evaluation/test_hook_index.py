"""The HookIndex only ever leaves out Hooks that would not have matched."""

import random

import pytest

from hookit_actors import ToolCall
from hookit_actors._evaluation import matching
from hookit_actors._evaluation.hook_index import HookIndex
from tests.support import catalog, hook

WORDS = ["git", "push", "rm", "status", "a.txt", "Push", "é😀x", "pushed", "-f"]
PATTERNS = ["{0}", "{0}\\s+{1}", "{0}|{1}", "(?i:{0})", "({0})?{1}", "(?!{0}){1}", "^{0}$", "{0}|", "[{0}]"]


def random_hook(rng):
    def pattern():
        return rng.choice(PATTERNS).format(*rng.sample(WORDS[:-1], 2))

    def clause():
        program, operand = rng.choice(["git", "rm", "g*", "*"]), rng.choice(["push", "status", "p*", "a.txt"])
        return rng.choice(
            [{"runs": program}, {"runs": f"{program} {operand}"}, {"writes": "*.txt"}, {"reads": "a*"}, {"flags": "-f"}]
        )

    values = [pattern(), [pattern(), pattern()], [pattern(), 7], []]
    keys = rng.sample(["command", "note", "list.0", "toolName"], rng.randrange(3))
    entry = hook("false", filter={key: rng.choice(values) for key in keys})
    return entry | ({"match": [clause() for _ in range(rng.randint(1, 2))]} if rng.random() < 0.5 else {})


def random_call(rng):
    def text():
        return " ".join(rng.choices([*WORDS, ";", "sudo"], k=rng.choice([1, 2, 4, 300])))

    return ToolCall("git", {"command": text(), "note": rng.choice([text(), 7]), "list": [text()]})


@pytest.mark.slow
def test_the_same_hooks_match_with_and_without_it(engine, tmp_path, monkeypatch, seed, long):
    def matching_refs(session, calls):
        return [[result.hook_ref for result in session.evaluate(call).results] for call in calls]

    matched = 0
    for number in range(seed, seed + (200 if long else 8)):
        rng = random.Random(number)
        session = engine.session(catalog(**{f"h{n}": random_hook(rng) for n in range(40)}), cwd=tmp_path)
        calls = [random_call(rng) for _ in range(25)]
        with_index = matching_refs(session, calls)
        with monkeypatch.context() as patch:
            patch.setattr(HookIndex, "candidates", lambda index, *_: index.hooks)
            assert with_index == matching_refs(session, calls), number
        matched += sum(map(len, with_index))
    assert matched


def test_few_of_thousands_are_tried(session_of, monkeypatch):
    patterns = {f"p{n}": hook("false", filter={"command": f"\\bprogram{n}\\s"}) for n in range(1000)}
    session = session_of(**patterns, **{f"m{n}": hook("false", match={"runs": f"git sub{n}"}) for n in range(1000)})
    tried, apply_filter = [], matching.apply_filter
    monkeypatch.setattr(matching, "apply_filter", lambda each, *rest: tried.append(each) or apply_filter(each, *rest))
    outcome = session.evaluate(ToolCall("bash", {"command": "program777 x; git sub5"}))
    assert [result.hook_ref for result in outcome.results] == ["local/p777", "local/m5"]
    assert len(tried) < 10


def test_a_text_too_long_to_look_through_loses_no_hook(session_of):
    session = session_of(**{f"p{n}": hook("false", filter={"note": f"word{n}!"}) for n in range(100)})
    outcome = session.evaluate(ToolCall("tool", {"note": "x" * 40_000 + "word7!"}))
    assert [result.hook_ref for result in outcome.results] == ["local/p7"]
