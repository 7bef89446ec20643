"""Brace expansion. `test_against_bash.py` also compares it with bash's own."""

import pytest

from hookit_actors._operations.bash import ScriptTooComplex, expand_braces, parse


def expanded(source):
    words = expand_braces(parse(f"a {source}")[0].words[1])
    return None if words is None else [word.source for word in words]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a{b,c{d,e}}f", "abf acdf acef"),
        ("a{,.bak}", "a a.bak"),
        ("{,a}", "a"),
        ("{../a,b}/..", "../a/.. b/.."),
        ("{08..12..2}", "08 10 12"),
        ("{c..a}", "c b a"),
        ("{a{b,c}}", "{ab} {ac}"),
        ("{a},b}", "a} b"),
        ("$HOME/{a,$(b c)}", "$HOME/a $HOME/$(b c)"),
        ("${x}{a,b}", "${x}a ${x}b"),
    ],
)
def test_braces_expand(source, expected):
    assert " ".join(expanded(source)) == expected


@pytest.mark.parametrize("source", ["{}", "{a}", "{a,b", "'{a,b}'", "{a\\,b}", "${a,b}", "HEAD@{1}"])
def test_other_braces_are_text(source):
    assert expanded(source) == [source]


@pytest.mark.parametrize("source", ["{1..100001}", "{1..999999999999999999}", "{a,b}" * 20, "{a," * 99 + "}" * 99])
def test_an_expansion_past_the_bounds_is_refused(source):
    with pytest.raises(ScriptTooComplex, match="braces"):
        expanded(source)


def test_a_faulty_sequence_is_not_guessed():
    assert expanded("{1..{2,3}}") is None


def test_the_bound_itself_is_allowed():
    assert len(expanded("{1..100000}")) == 100_000


def test_an_expansion_that_lengthens_the_name_of_a_variable_is_not_guessed():
    assert expanded("$x{a,b}") is None
