"""JSON with comments and trailing commas."""

import pytest

from hookit_actors import CatalogError
from hookit_actors._catalog.parsing import parse
from tests.support import cpu_seconds


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{"a": [1, 2,], "b": {"c": null,},}', {"a": [1, 2], "b": {"c": None}}),
        ("[1, /* last */ // really\r]", [1]),
        ('["// no comment", "/* nor */", ",]", "NaN", "\\"//"]', ["// no comment", "/* nor */", ",]", "NaN", '"//']),
        ('/* " */ [[],[{},],] // "', [[], [{}]]),
        ("[1, 2]", [1, 2]),
    ],
)
def test_comments_and_trailing_commas_change_nothing(text, value):
    assert parse(text, "file") == value


@pytest.mark.parametrize(
    "text",
    ["[,]", "{,}", "[1,,]", '{"a":,}', "[1] /* open", '["open]', "[-Infinity]", "[1e999]", "[1 /**/ 2]", "1/**/2"],
)
def test_anything_else_that_is_not_json_is_refused(text):
    with pytest.raises(CatalogError, match=r"^file: "):
        parse(text, "file")


@pytest.mark.parametrize("piece", ['\\"', "/* "])
@pytest.mark.slow
def test_what_never_ends_is_read_once(piece):
    def read(count):
        with pytest.raises(CatalogError):
            parse('["' * (piece == '\\"') + piece * count, "file")

    assert cpu_seconds(lambda: read(200_000)) < max(40 * cpu_seconds(lambda: read(20_000)), 0.3)
