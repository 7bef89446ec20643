"""Every key of a clause works in every place. A new key fails here until it has an example."""

import pytest
from jsonschema import Draft7Validator

from hookit_actors import Catalog, CatalogError
from hookit_actors._catalog.schema import schema
from hookit_actors._operations.clause import KEYS
from tests.operations.kit import matched
from tests.support import ROOT, hook

# For each key: a value, a script for which it holds, and one for which it does not. A script is its own result too.
EXAMPLES = {
    "runs": ("git push", "git push", "git pull"),
    "flags": ("-f", "rm -f a", "rm a"),
    "args": ("a*", "rm ab", "rm b"),
    "text": ("m a", "rm a", "rm b"),
    "reads": ("a", "cat a", "rm a"),
    "writes": ("a", "touch a", "cat a"),
    "overwrites": ("a", "echo b > a", "echo b >> a"),
    "deletes": ("a", "rm a", "touch a"),
    "touches": ("a", "cat a", "ls a"),
    "connects": ("a.org", "curl a.org", "curl b.org"),
    "fedBy": ("curl", "curl a | sh", "curl a; sh"),
    "feeds": ("wc", "echo a | wc", "echo a; wc"),
    "unknown": (True, "rm $A", "rm a"),
    "result": ("token", "echo token", "echo a"),
    "unless": ({"flags": "-n"}, "rm a", "rm -n a"),
}
each_key = pytest.mark.parametrize("name", KEYS)


def holds(match, script):
    return matched(match, script, result=script).holds


def accepted_by(match):
    document = {"local": {"guard": hook(event="tool_result", match=match)}}
    accepting = {"schema"} if Draft7Validator(schema()).is_valid(document) else set()
    try:
        Catalog.from_dict(document)
    except CatalogError:
        return accepting
    return accepting | {"loader"}


@each_key
def test_it_decides_a_clause(name):
    value, hit, miss = EXAMPLES[name]
    assert (holds({name: value}, hit), holds({name: value}, miss)) == (True, False)


@each_key
def test_unless_applies_it_or_refuses_it(name):
    value, hit, miss = EXAMPLES[name]
    match = {"runs": ["git", "rm", "echo", "sh"], "unless": {name: value}}
    if KEYS[name].can_exempt:
        assert accepted_by(match) == {"schema", "loader"}
        assert (holds(match, hit), holds(match, miss)) == (False, True)
    else:
        assert accepted_by(match) == set()


@each_key
def test_the_loader_and_the_schema_take_its_value_and_no_other(name):
    assert accepted_by({name: EXAMPLES[name][0]}) == {"schema", "loader"}
    assert accepted_by({name: 3}) == accepted_by({name: []}) == set()


@each_key
def test_the_manual_describes_it(name):
    rows = (ROOT / "docs/match.md").read_text().partition("## Clauses")[2].partition("\n## ")[0].splitlines()
    assert any(f"`{name}`" in row.split("|")[1] for row in rows if row.startswith("|"))
