"""The table of agents, held against every place that must follow from it."""

import re

import pytest

from hookit_actors.hosts.agents import _table
from hookit_actors.hosts.agents._setup.command import CLIENT

FOLDER = CLIENT.parent
PACKAGE = FOLDER.parents[1]


# Pi is left out: its names for tools and folders are the product's own.
@pytest.mark.parametrize("agent", _table.hosts())
def test_at_most_three_python_files_outside_its_folder_name_an_agent(agent):
    outside = [path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(FOLDER / f"_{agent}")]
    naming = [path.relative_to(PACKAGE) for path in outside if re.search(agent, path.read_text(), re.IGNORECASE)]
    assert len(naming) <= 3, naming
    assert not [path for path in naming if {"_client", "_server", "_setup", "_common"} & set(path.parts)]
