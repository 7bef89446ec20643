import contextlib

import pytest

from hookit_actors.stock import History


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a history? #1.sqlite"


@pytest.fixture
def history(path):
    with contextlib.closing(History(path)) as history:
        yield history
