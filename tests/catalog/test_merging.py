"""Several files, merged into one Catalog."""

import pickle

import pytest

from hookit_actors import Catalog, CatalogError
from tests.support import hook, write_catalog


def preset(*refs, **more):
    return {"description": "", "preset": list(refs), **more}


def names(hooks):
    return [each.ref.removeprefix("local/") for each in hooks]


def load(tmp_path, content):
    (tmp_path / "hookit.json").write_bytes(content)
    return Catalog.load(tmp_path / "hookit.json")


def test_every_problem_of_every_file_is_listed(tmp_path):
    first = write_catalog(tmp_path / "1.json", a=hook(event="x", timeout=0, filter={"x": "("}), **{"b/\x1b": hook()})
    second = write_catalog(tmp_path / "2.json", a=hook())  # replacing it excuses nothing
    with pytest.raises(CatalogError) as caught:
        Catalog.load(first, tmp_path / "gone.json", second, tmp_path)
    places = [problem.removeprefix(str(tmp_path)).split(":")[0] for problem in caught.value.problems]
    assert places == ["/1.json"] * 4 + ["/gone.json", ""]
    assert "\x1b" not in str(caught.value)
    assert pickle.loads(pickle.dumps(caught.value)).problems == caught.value.problems


def test_a_later_entry_replaces_whole_and_in_place(tmp_path):
    first = write_catalog(tmp_path / "1.json", a=hook(filter={"x": 1}), b=hook(), p=preset("local/q"), q=preset())
    second = write_catalog(tmp_path / "2.json", c=hook(), q=hook(), a=hook("false"))
    merged = Catalog.load(first, second)
    assert names(merged.enabled_hooks()) == ["a", "b", "q", "c"]
    assert (merged.entries["local/a"].filter, merged.origins["local/a"]) == ({}, str(second))
