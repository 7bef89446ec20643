import json
import pickle

import pytest

from hookit_actors import Catalog, CatalogError, ProjectFile
from hookit_actors._catalog.catalog import default_choice
from tests.support import hook, write_catalog

SHARED = {
    "local": {
        "a": hook(),
        "b": hook(default=False),
        "c": hook(default=False),
        "set": {"description": "", "preset": ["local/b", "local/c"], "default": True},
    }
}


@pytest.fixture
def load(tmp_path):
    def load(*documents):
        paths = [tmp_path / f"{index}.json" for index in range(len(documents))]
        for path, document in zip(paths, documents, strict=True):
            path.write_text(json.dumps(document))
        return Catalog.load(*paths)

    return load


def names(catalog, enabled=None):
    return [each.ref.removeprefix("local/") for each in catalog.enabled_hooks(enabled)]


def test_it_beats_defaults_and_presets_but_not_a_direct_choice(load):
    catalog = load(SHARED, {"exclude": ["local/a", "local/b"]})
    assert (names(catalog), catalog.notices) == (["c"], ())
    assert names(catalog, ["local/set"]) == ["c"]
    assert names(catalog, ["local/a", "local/b"]) == ["a", "b"]
    assert names(catalog, default_choice(catalog)) == ["c"]


def test_an_excluded_preset_enables_nothing(load):
    assert names(load({**SHARED, "exclude": ["local/set"]})) == ["a"]


def test_it_does_not_reach_a_later_file(load):
    catalog = load(SHARED, {"exclude": ["local/a", "local/z"]}, {"local": {"a": hook(), "z": hook()}})
    assert names(catalog) == ["a", "b", "c", "z"]
    assert "exclude" not in catalog.to_dict()


def test_an_unknown_reference_gives_a_notice(load):
    (notice,) = load(SHARED, {"exclude": ["local/sett"]}).notices
    assert '1.json: exclude: "local/sett"' in notice
    assert 'did you mean "local/set"' in notice


@pytest.mark.parametrize(
    ("value", "says"),
    [
        ("local/a", "must be a list, not a string"),
        (["a"], "is not a Hook Reference"),
        ([1], "holds only strings"),
        (["local/a", "local/a"], "more than once"),
    ],
)
def test_a_malformed_list_is_an_error(value, says):
    with pytest.raises(CatalogError, match=f"exclude: .*{says}"):
        Catalog.from_dict({**SHARED, "exclude": value})


def test_it_is_part_of_what_a_catalog_is():
    plain = Catalog.from_dict(SHARED)
    catalog = Catalog.from_dict({**SHARED, "exclude": ["local/a", "local/b"]})
    assert catalog != plain == Catalog.from_dict({**SHARED, "exclude": []})
    assert catalog == Catalog.from_dict({**SHARED, "exclude": ["local/b", "local/a"]})
    for again in (Catalog.from_dict(catalog.to_dict()), pickle.loads(pickle.dumps(catalog))):
        assert (again, names(again)) == (catalog, ["c"])


def test_approval_shows_it(tmp_path, agent_dir):
    home = write_catalog(agent_dir / "hookit.json", a=hook())
    file = write_catalog(tmp_path / ".pi/hookit.json")
    file.write_text('{"exclude": ["local/a"]}')
    assert ProjectFile(tmp_path).review() == f"exclude: local/a  (switches off this entry of {home})"
    assert names(Catalog.discover(tmp_path)) == ["a"]
    ProjectFile(tmp_path).approve()
    assert names(Catalog.discover(tmp_path)) == []
    file.write_text("{}")
    assert ProjectFile(tmp_path).review() == "- exclude: local/a"
