"""What `hookit trust` shows."""

import pytest

from hookit_actors import ProjectFile
from tests.catalog.kit import refuses, starter, write_json
from tests.support import hook

DOCUMENT = {
    "use": [starter("essentials"), starter("tests-must-pass")],
    "roots": ["../lib"],
    "overrides": {starter("essentials"): {"except": ["dev.env"]}},
    "lists": {"tools": ["npm", "yarn"]},
    "local": {"a": refuses({"list": "tools"}, description="No"), "b": hook("make lint", timeout=9), "c": hook("make")},
}


@pytest.fixture
def review(tmp_path):
    def review(document):
        write_json(tmp_path / ".pi/hookit.json", document)
        project = ProjectFile(tmp_path)
        shown = project.review()
        project.approve()
        return shown

    return review


def test_at_first_it_shows_all_that_the_file_does(review):
    shown = review(DOCUMENT)
    for words in ("use: hookit/starter/essentials", "no-force-push", "make test", "../lib", "dev.env", '"yarn"'):
        assert words in shown
    assert "--mirror" not in shown


def test_after_a_change_it_shows_just_the_old_and_new_values(review):
    review(DOCUMENT)
    changed = DOCUMENT | {"lists": {"tools": ["npm", "bun"]}, "roots": ["../libs"]}
    changed["local"] = DOCUMENT["local"] | {"b": hook("make lint", timeout=30)}
    assert [" ".join(line.split()) for line in review(changed).splitlines()] == [
        "local/a (enabled, changed)",
        "- match.runs[1]: yarn",
        "+ match.runs[1]: bun",
        "local/b (enabled, changed)",
        "- timeout: 9",
        "+ timeout: 30",
        "- roots: ../lib",
        "+ roots: ../libs (counts as inside the project)",
    ]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"use": [starter("essentials")]}, "- use: hookit/starter/tests-must-pass"),
        ({"overrides": {starter("essentials"): {"except": ["dev.env", "/**"]}}}, "+ except[1]:   /**"),
        ({"overrides": {}}, "- except:"),
        ({"local": dict(reversed(DOCUMENT["local"].items()))}, "another order"),
        ({"local": DOCUMENT["local"] | {"c": hook("make", scripts={"s": ["rm x"]})}}, "+   | rm x"),
        ({"local": DOCUMENT["local"] | {"c": hook("make", filter={"a\n\x1b": 1})}}, r'{"a\n\u001b": 1}'),
        ({"$schema": "x"}, "No Hook differs"),
    ],
)
def test_no_change_goes_unshown(review, change, words):
    review(DOCUMENT)
    assert words in review(DOCUMENT | change)
