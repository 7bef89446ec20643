from hookit_actors import ToolCall, UserPrompt
from tests.stock.kit import passes, stock


def test_loop_guard_tells_prompts_apart(session_of):
    session = session_of(a=stock("loop-guard", {"max": 1}, event="user_prompt"))
    assert passes(session, *map(UserPrompt, "abb")) == [True, True, False]


def test_loop_guard_counts_the_same_call_in_a_row(session_of):
    session, other = (session_of(a=stock("loop-guard", {"max": 2})) for _ in range(2))
    same, reordered = ToolCall("t", {"a": [-1], "b": 2}, tool_call_id="1"), ToolCall("t", {"b": 2.0, "a": [-1]})
    assert passes(session, same, reordered, same, same) == [True, True, False, False]
    assert passes(other, same) == [True]
    assert passes(session, ToolCall("t", {"a": [-2], "b": 2}), same) == [True, True]
