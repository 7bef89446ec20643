"""What is said of a `match` that is wrong."""

import pytest

from hookit_actors._model.codec import kind_of
from hookit_actors._model.text import quoted, suggestion
from hookit_actors._operations.validation import Wording, match_problems


def problems(match, event="tool_call"):
    return list(match_problems(match, event, Wording(quoted, suggestion, kind_of)))


@pytest.mark.parametrize(
    ("match", "said"),
    [
        ({"run": "git"}, 'did you mean "runs"?'),
        ({}, "at least one of runs"),
        ((), "empty list"),
        ("git push", "a clause is an object"),
        ({"runs": ()}, "empty list"),
        ({"runs": " "}, "is empty"),
        ({"runs": 3}, "takes a string"),
        ({"runs": "git push -f"}, 'belongs in "flags"'),
        ({"fedBy": "/bin/curl"}, "last name"),
        ({"flags": "-X DELETE"}, 'a value follows "="'),
        ({"text": "("}, "not a JavaScript regular expression"),
        ({"result": "a"}, "only for tool_result"),
        ({"unknown": False}, "must be true"),
        ({"reads": "!a"}, "selects none"),
        ({"reads": "$HOME/a"}, "cannot start there"),
        ({"unless": ({"runs": "a"}, {"deletes": "a"})}, '"unless": clause 2: "deletes": cannot be in "unless"'),
    ],
)
def test_each_problem_is_named(match, said):
    [problem] = problems(match)
    assert said in problem


def test_every_problem_is_given():
    assert len(problems(({"run": "a", "flags": ("a", "b")}, {}), "agent_end")) == 5


def test_a_sound_match_has_none():
    assert problems({"runs": "a *", "args": "", "writes": ("$TMPDIR/a", "~$*"), "result": "a"}, "tool_result") == []
