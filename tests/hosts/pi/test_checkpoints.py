"""In the real Pi, a script deletes untracked and ignored files, and `hookit undo` brings them back."""

from tests.cli.conftest import Repository
from tests.hosts.agents.test_checkpoints import FILES, write_files
from tests.hosts.pi.driver import bash


def test_what_a_script_deleted_comes_back(pi):
    project = pi.project = pi.cwd = Repository(pi.project / "shop").path
    write_files(project)
    assert pi.hookit("init").returncode == 0
    rpc = pi.rpc()
    rpc.run([bash("sh cleanup.sh")])
    (notice,) = [each for each in rpc.notices() if "hookit undo" in each]
    assert "deleted .env, renders/a.png" in notice
    assert not (project / "renders").exists()
    assert pi.hookit("undo", "--yes").returncode == 0
    assert {name: (project / name).read_text() for name in FILES} == FILES
