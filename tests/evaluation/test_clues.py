"""The ClueIndex only ever leaves out Hooks that would not have matched."""

import random

from hookit_actors import ToolCall
from hookit_actors._evaluation import clues, matching
from tests.support import catalog, hook, until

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


def test_the_same_hooks_match_with_and_without_it(engine, tmp_path, monkeypatch, seed, long):
    monkeypatch.setattr("hookit_actors._engine.hook_index._LEARNING_SECONDS", 60)
    matched = 0
    for number in range(seed, seed + (200 if long else 8)):
        rng = random.Random(number)
        entries = catalog(**{f"h{n}": random_hook(rng) for n in range(40)})
        calls = [random_call(rng) for _ in range(25)]
        seen = []
        for least in (1, 10**9):
            monkeypatch.setattr(clues, "MIN_HOOKS", least)
            # Sessions share what was learnt only if their choice of entries is the same.
            with engine.session(entries, cwd=tmp_path, enabled=None if least == 1 else entries.entries) as session:
                seen.append([[result.hook_ref for result in session.evaluate(call).results] for call in calls])
        assert seen[0] == seen[1], number
        matched += sum(map(len, seen[0]))
    assert matched


def test_few_of_thousands_are_tried(session_of, monkeypatch):
    patterns = {f"p{n}": hook("false", filter={"command": f"\\bprogram{n}\\s"}) for n in range(1000)}
    session = session_of(**patterns, **{f"m{n}": hook("false", match={"runs": f"git sub{n}"}) for n in range(1000)})
    tried, match = [], matching.match
    monkeypatch.setattr(matching, "match", lambda each, fields: tried.append(each) or match(each, fields))
    call = ToolCall("bash", {"command": "program777 x; git sub5"})

    def is_indexed():
        tried.clear()
        assert [result.hook_ref for result in session.evaluate(call).results] == ["local/p777", "local/m5"]
        return len(tried) < 2000

    until(is_indexed, 60)
    assert len(tried) < 10
