"""The files that a script of sed reads and writes."""

import pytest

from tests.operations.kit import effects


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("sed 'r .env' a", "r:a r:.env"),
        ("sed -n '/x/w out' a", "r:a w:out"),
        ("sed -e 's/a/b/gw out' -e '$R more' a", "r:a r:more w:out"),
        ("sed '1d; 2,3{p}; w out' a", "r:a w:out"),
        ("sed 's/w a/r b/; /r c/d' a", "r:a"),
        ("sed '1a write this' a", "r:a"),
    ],
)
def test_its_file_commands(script, expected):
    assert effects(script) == expected
