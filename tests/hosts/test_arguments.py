"""Arguments, as Hooks see them."""

import enum
from typing import Literal

import pytest
from pydantic import BaseModel, TypeAdapter

from hookit_actors import EngineError
from hookit_actors.hosts import Alias
from hookit_actors.hosts._arguments import as_declared, as_validated


class Level(enum.IntEnum):
    HIGH = 2


class Read(BaseModel):
    kind: Literal["read"]
    force: str = "no"


class Write(BaseModel):
    kind: Literal["write"]
    force: bool = False


class Tree(BaseModel):
    size: int
    children: list["Tree"] = []


@pytest.mark.parametrize(
    ("declared", "sent"),
    [
        (bool, "on"),
        (bool, 1),
        (int | None, "7"),
        (int, True),
        (float, "1.5"),
        (int | str, "7"),
        (int | bool, "yes"),
        (Level, "2"),
        (dict[str, bool], {"a": "true"}),
        (tuple[str, int], ["1", "1"]),
        (Read | Write, {"kind": "write", "force": "yes"}),
        (Read | Write, {"kind": "read"}),
        (Tree, {"size": "1", "children": [{"size": "2"}]}),
    ],
    ids=str,
)
def test_both_ways_agree_with_pydantic(declared, sent):
    adapter = TypeAdapter(declared)
    validated = adapter.validate_python(sent)
    expected = repr(adapter.dump_python(validated, mode="json"))
    assert repr(as_declared(sent, adapter.json_schema())) == expected
    assert repr(as_validated(sent, validated)) == expected


def test_what_validation_will_refuse_stays_as_it_was_sent():
    assert as_declared({"size": "big", "other": [None]}, Tree.model_json_schema()) == {
        "size": "big",
        "other": [None],
        "children": [],
    }


def test_an_iterator_is_left_for_the_tool():
    items = iter([1, 2])
    assert as_validated({"items": [1, 2]}, {"items": items}) == {"items": [1, 2]}
    assert list(items) == [1, 2]


@pytest.mark.parametrize(
    ("name", "arguments"), [("", {}), (("bash", {}), {}), ("bash", {"a": "x", "b": "x"}), ("bash", ["cmd"])]
)
def test_a_malformed_alias_is_refused(name, arguments):
    with pytest.raises(EngineError, match="alias"):
        Alias(name, arguments=arguments)
