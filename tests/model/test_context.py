"""The Context."""

from hookit_actors import (
    Context,
)


def test_a_context_takes_either_spelling():
    context = Context.from_dict({"sessionName": "a", "leaf_id": "b", "model": None, "other": 1})
    assert context.to_dict() == {"sessionName": "a", "leafId": "b"}
