import json
import random

import pytest

from hookit_actors._catalog.json_text import comments, edited, with_empty_ones
from hookit_actors._catalog.parsing import parse

BY_HAND = '\ufeff{\r\n\t"a": [\r\n\t\t1\r\n\t],\r\n\t"\\u00e9": 1.0e0\r\n}'
TRIVIA = ["", "", " ", "\n  ", "\r\n\t", ' /* {n} "], */ ', ' // {n} "}}, /*\n', "\n// {n}\r", "/* {n}\n // */"]
SCALARS = [1, True, None, -1.5e30, "a", "// not a comment", 'é"\\', "]"]


@pytest.mark.parametrize("text", ["{}", '{"a":1}', '{\n    "a" : [ 1, {"b": "]"} ],\n    "c": {}\n}\n', BY_HAND])
def test_an_edit_can_be_undone_to_the_byte(text):
    old = json.loads(text.lstrip("\ufeff"))
    new = old | {"z": {"y": ["é"]}} | ({"a": [*old["a"], True]} if isinstance(old.get("a"), list) else {})
    changed = edited(text, new)
    assert json.dumps(json.loads(changed.lstrip("\ufeff"))) == json.dumps(new)
    assert edited(changed, old) == text


@pytest.mark.parametrize(
    ("text", "new", "expected"),
    [
        ('{"use": ["a", "b"]}', {"use": ["b"]}, '{"use": ["b"]}'),
        ('{"use": ["a"]}', {"use": ["a", "b"]}, '{"use": ["a", "b"]}'),
        ('{"local": {}}', {"use": ["a"], "local": {}}, '{"use": ["a"], "local": {}}'),
        ('{\n  "a": 1 // why\n}', {"a": 1, "b": 2}, '{\n  "a": 1, // why\n  "b": 2\n}'),
        ('{\n  "a": 1, // why\n}', {"a": 2, "b": 2}, '{\n  "a": 2, // why\n  "b": 2,\n}'),
        ('{\n  "a": 1, // why\n  "b": 2\n}', {"a": 1}, '{\n  "a": 1 // why\n}'),
        ('{\n  // why\n  "a": 1,\n  "b": 2\n}', {"b": 2}, '{\n  // why\n  "b": 2\n}'),
        ('{ // top\n  "b": 2\n}', {"a": 1, "b": 2}, '{ // top\n  "a": 1,\n  "b": 2\n}'),
        ('{"a": [\n  // none yet\n]}', {"a": [1]}, '{"a": [\n  1\n  // none yet\n]}'),
    ],
)
def test_the_layout_and_the_comments_stay(text, new, expected):
    assert edited(text, new) == expected


def test_what_was_empty_before_it_was_filled_can_be_told():
    text = edited('{\n  "a": {}\n}', {"a": {"x": 1}, "b": {"x": 1}}, mark_filled=True)
    assert with_empty_ones(text, {}) == {"a": {}}


def random_value(rng, depth=0):
    kind = rng.choice([dict] if depth == 0 else [dict, list, None] if depth < 3 else [None])
    if kind is None:
        return rng.choice(SCALARS)
    members = {key: random_value(rng, depth + 1) for key in rng.sample("abcd/", rng.randint(0, 4))}
    return members if kind is dict else list(members.values())


def random_text(rng, value):
    def trivia():
        return rng.choice(TRIVIA).format(n=rng.random())

    if not isinstance(value, dict | list):
        return json.dumps(value)
    is_object = isinstance(value, dict)
    pairs = value.items() if is_object else [(None, member) for member in value]
    items = [
        trivia() + (f'"{key}"{trivia()}:{trivia()}' if is_object else "") + random_text(rng, member) + trivia()
        for key, member in pairs
    ]
    body = ",".join(items) + (rng.choice(["", ","]) if items else "") + trivia()
    return f"{{{body}}}" if is_object else f"[{body}]"


def changed(rng, value, depth=0):
    if depth and rng.random() < 0.15:
        return random_value(rng, depth)
    if isinstance(value, dict):
        items = [(key, changed(rng, member, depth + 1)) for key, member in value.items() if rng.random() < 0.8]
        items.insert(rng.randint(0, len(items)), ("new", random_value(rng, depth + 1)))
        return dict(items)
    if isinstance(value, list):
        return [member for member in value if rng.random() < 0.7] + [1] * rng.randint(0, 1)
    return value


@pytest.mark.slow
def test_any_edit_gives_the_new_value_and_loses_no_comment(seed, long):
    rng = random.Random(seed)
    for _ in range(50_000 if long else 1500):
        old = random_value(rng)
        text = random_text(rng, old)
        new = changed(rng, old)
        result = edited(text, new)
        assert json.dumps(parse(result, "")) == json.dumps(new), (text, result)
        assert sorted(comments(result)) == sorted(comments(text)), (text, result)
        assert edited(text, old) == text
