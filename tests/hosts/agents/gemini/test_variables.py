import pytest

from hookit_actors.hosts.agents._common.variables import moved_folder
from hookit_actors.hosts.agents._gemini.variables import project_variables


def objection(folder, home, value="/moved"):
    environment = {"HOME": str(home), "PI_CODING_AGENT_DIR": value}
    return moved_folder(project_variables(folder, environment), environment)


@pytest.mark.parametrize(
    "text",
    [
        "PI_CODING_AGENT_DIR=/moved",
        "\ufeffPI_CODING_AGENT_DIR = /moved # mine\r\n",
        'A=\n  export PI_CODING_AGENT_DIR="/moved"\r\nB="x"',
        "A=1\rPI_CODING_AGENT_DIR: `/moved`\r",
        "PI_CODING_AGENT_DIR=/first\nPI_CODING_AGENT_DIR=\n'/moved'",
    ],
)
@pytest.mark.parametrize("name", [".env", ".gemini/.env"])
def test_each_spelling_that_gemini_cli_loads_is_found_from_a_folder_below(tmp_path, name, text):
    (tmp_path / ".gemini").mkdir()
    (tmp_path / name).write_bytes(text.encode())
    assert objection(tmp_path / "src", tmp_path / "home").startswith(f"{tmp_path / name} sets PI_CODING_AGENT_DIR")
    assert objection(tmp_path / "src", tmp_path) is None, "a file in the home is the user's own"
    assert objection(tmp_path / "src", tmp_path / "home", "/from-the-shell") is None
