import pytest

from hookit_actors import Catalog, CatalogError
from tests.catalog.kit import problems, refuses, write_json
from tests.support import hook

AB = {"list": "ab"}
LISTS = {"ab": ["a", "b"], "none": []}


@pytest.mark.parametrize(
    ("named", "plain"),
    [
        ({"match": {"runs": AB}}, {"match": {"runs": ["a", "b"]}}),
        ({"match": [{"reads": ["x", AB, {"list": "none"}, "!y"]}]}, {"match": [{"reads": ["x", "a", "b", "!y"]}]}),
        (
            {"match": {"runs": "x", "unless": [{"args": AB}]}},
            {"match": {"runs": "x", "unless": [{"args": ["a", "b"]}]}},
        ),
        ({"filter": {"list": AB}}, {"filter": {"list": ["a", "b"]}}),
        ({"where": {"host": AB}}, {"where": {"host": ["a", "b"]}}),
    ],
)
def test_a_name_stands_for_its_members(named, plain):
    with_names = Catalog.from_dict({"lists": LISTS, "local": {"a": hook(**named)}})
    assert with_names == Catalog.from_dict({"local": {"a": hook(**plain)}}) == Catalog.from_dict(with_names.to_dict())


@pytest.mark.parametrize(
    ("lists", "runs", "words"),
    [
        (LISTS, {"list": "abc"}, 'local/a: match: "abc" is not in the "lists" of this file; did you mean "ab"?'),
        (LISTS, {"list": "ab", "more": 1}, "with nothing else"),
        (LISTS, {"list": "none"}, "is an empty list"),
        ({"ab": ["-f"]}, AB, "belongs in"),
        ({"ab": "a"}, "x", 'lists: "ab": must be a list of strings'),
        ({**LISTS, "more": [AB]}, "x", "do not nest"),
        ([], "x", "lists: must be an object"),
    ],
)
def test_what_is_refused(lists, runs, words):
    assert words in problems({"lists": lists, "local": {"a": refuses(runs)}})


def test_a_name_is_of_its_own_file(tmp_path):
    first = write_json(tmp_path / "a.json", {"lists": LISTS})
    second = write_json(tmp_path / "b.json", {"local": {"a": refuses(AB)}})
    with pytest.raises(CatalogError, match="of this file"):
        Catalog.load(first, second)


@pytest.mark.parametrize("members", [["a"] * 10_000, ["a" * 1_000_000]])
def test_names_do_not_get_round_the_limits_of_a_file(members):
    assert "limits" in problems({"lists": {"ab": members}, "local": {"a": refuses([AB] * 10_000)}})
