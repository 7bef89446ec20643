"""Loading costs time and words in proportion to the file, and lets other threads run."""

import json
import sys
import time

import pytest

from hookit_actors import Catalog, CatalogError
from hookit_actors._catalog.parsing import parse
from hookit_actors._model.text import suggestion
from tests.support import hook


def duplicate_keys(size):
    return '{"local":{' + '"a":1,' * size * 20 + "}}"


def long_name_with_unknown_fields(size):
    return json.dumps({"local": {"n" * size * 10: hook(**{f"k{index}": 1 for index in range(size)})}})


def long_name_with_duplicate_keys(size):
    return '{"local":{"' + "n" * size * 10 + '":{' + "".join(f'"{i}":1,"{i}":1,' for i in range(size)) + "}}}"


def long_source_with_bad_entries(size):
    return json.dumps({"o/" + "r" * size * 10: {f"/{index}": 1 for index in range(size)}})


def long_preset_that_nests(size):
    presets = {f"p{index}": {"description": "", "preset": []} for index in range(size)}
    outer = {"description": "", "preset": [f"local/{name}" for name in presets]}
    return json.dumps({"local": {**presets, "n" * size * 10: outer}})


def unknown_exclusions(size):
    hooks = {f"hook-{index}": hook() for index in range(size)}
    return json.dumps({"local": hooks, "exclude": [f"local/hok-{index}" for index in range(size)]})


def cost(path, text):
    """The CPU time of loading, and the length of all that it says."""
    path.write_text(text)
    started = time.thread_time()
    try:
        said = Catalog.load(path).notices
    except CatalogError as error:
        said = error.problems
    return time.thread_time() - started, sum(map(len, said))


@pytest.mark.parametrize(
    "make",
    [
        duplicate_keys,
        long_name_with_unknown_fields,
        long_name_with_duplicate_keys,
        long_source_with_bad_entries,
        long_preset_that_nests,
        unknown_exclusions,
    ],
)
def test_ten_times_the_file_costs_about_ten_times_as_much(tmp_path, make):
    small_time, small_words = cost(tmp_path / "hookit.json", make(300))
    large_time, large_words = cost(tmp_path / "hookit.json", make(3000))
    assert 0 < large_words < 15 * small_words
    assert large_time < max(40 * small_time, 0.3)


def test_a_flood_of_problems_is_cut_and_says_so():
    with pytest.raises(CatalogError) as caught:
        Catalog.from_dict({"local": {str(index): 1 for index in range(5000)}})
    assert len(caught.value.problems) == 1001
    assert "has more problems" in caught.value.problems[-1]


@pytest.mark.parametrize("member", ["1", "[]", "{}"])
@pytest.mark.parametrize("count", [200_000, 450_000], ids=["just over", "far over"])
def test_too_many_values_are_refused(tmp_path, member, count):
    (tmp_path / "hookit.json").write_text('{"local": [' + f"{member}," * count + "]}")
    with pytest.raises(CatalogError, match="more than the limit of 200,000 values"):
        Catalog.load(tmp_path / "hookit.json")


def test_the_parser_keeps_coming_back_to_python_where_other_threads_get_their_turn():
    text = "/**/" * 2**20 + "1"
    calls = []
    sys.setprofile(lambda frame, event, _: calls.append(frame) if event == "call" else None)
    try:
        parse(text, "file")
    finally:
        sys.setprofile(None)
    assert len(calls) >= len(text) / 2**16


def test_the_right_name_is_suggested_among_thousands():
    known = [f"local/rule-{index}" for index in range(5000)] + ["local/no-force-push"]
    assert suggestion("local/no-froce-push", known) == '; did you mean "local/no-force-push"?'
