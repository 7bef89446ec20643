import pytest

from hookit_actors import Catalog, CatalogError, ProjectFile
from hookit_actors._catalog.in_force import load_in_force
from tests.catalog.kit import bash, problems, starter, write_json

ESSENTIALS = [starter("essentials")]


@pytest.fixture
def shop(agent_dir):
    """In the home, since the starter Hooks leave temporary folders free."""
    folder = agent_dir.parents[1] / "src/shop"
    folder.mkdir(parents=True)
    return folder


def passing(engine, folder, *commands):
    in_force = load_in_force(folder)
    session = engine.session(in_force.catalog, cwd=folder, project=in_force.project)
    return [command for command in commands if session.evaluate(bash(command)).passed]


@pytest.mark.parametrize("root", ["../lib", "../lib/", "~/src/lib"])
def test_a_root_is_guarded_as_the_project_is(engine, shop, agent_dir, root):
    write_json(agent_dir / "hookit.json", {"use": ESSENTIALS})
    generated = {"description": "", "match": {"writes": "gen/**"}, "then": "block"}
    write_json(shop / ".pi/hookit.json", {"roots": [root], "local": {"a": generated}})
    ProjectFile(shop).approve()
    (shop / "deep").mkdir()
    commands = ["touch ~/src/lib/a", "touch ~/src/lib/gen/a", "touch ~/src/other/a", "rm -rf ~/src/lib"]
    assert passing(engine, shop, *commands) == passing(engine, shop / "deep", *commands) == commands[:1]


@pytest.mark.parametrize(
    ("root", "words"),
    [
        *((root, "holds the project") for root in (".", "..", "a/../..")),
        *((root, "holds the agent directory") for root in ("/", "~", "~/.pi")),
        ("", "not the path"),
        ("a\0", "not the path"),
        ("../*", "is a pattern"),
        ("$HOME/lib", "cannot start there"),
    ],
)
def test_what_is_refused(root, words):
    assert words in problems({"roots": [root]})


@pytest.mark.parametrize("root", ["~/src", "../shop", "up"])
def test_no_spelling_makes_a_root_of_what_holds_the_project(shop, root):
    (shop / "up").symlink_to("..")
    write_json(shop / ".pi/hookit.json", {"roots": [root]})
    with pytest.raises(CatalogError, match="holds the project"):
        ProjectFile(shop).approve()


def test_a_global_root_that_holds_this_project_is_left_out_here(engine, shop, agent_dir):
    write_json(agent_dir / "hookit.json", {"use": ESSENTIALS, "roots": ["~/src"]})
    assert "left out here" in Catalog.discover(shop).notices[0]
    assert passing(engine, shop, "touch ~/src/other/a") == []
