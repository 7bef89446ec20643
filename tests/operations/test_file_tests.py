"""A write that runs only where its file is missing overwrites nothing. Bash is the oracle."""

import subprocess

import pytest

from hookit_actors._operations.operation import Surroundings
from tests.operations.kit import read

KEEPS = [
    "test -f a || cp b a",
    'f=a; [ -e "$f" ] || { echo made; echo new > a; }',
    "[ ! -s a ] && cp b a",
    "if [ ! -f a ]; then cp b a; fi",
    "if test -f a; then echo there; else cp b a; fi",
]
OVERWRITES = [
    "test -f a && cp b a",
    "test -f c || cp b a",
    "test -d a || cp b a",
    "test ! -f a || cp b a",
    "test -f a || echo missing; cp b a",
    "test -f a || echo missing && cp b a",
    "[[ ! -f a ]] || cp b a",
    "! test -f a || cp b a",
    "if ! [ -f a ]; then echo missing; else cp b a; fi",
    "if [ ! -f a ]; then echo missing; else cp b a; fi",
    "if [ ! -f a ]; then echo missing; fi; cp b a",
    "test -f a -a -f c || cp b a",
]


@pytest.mark.parametrize("script", KEEPS + OVERWRITES)
def test_it_destroys_a_file_where_bash_does(script, tmp_path):
    (tmp_path / "a").write_text("mine")
    (tmp_path / "b").write_text("other")
    here = Surroundings(str(tmp_path), str(tmp_path), str(tmp_path), str(tmp_path))
    destroyed = [path for operation in read(script, here) for path in operation.destroys]
    subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, check=False)
    assert (str(tmp_path / "a") in destroyed) == ((tmp_path / "a").read_text() != "mine") == (script in OVERWRITES)
