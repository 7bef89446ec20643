from hookit_actors._operations.patches import PatchedFile
from hookit_actors.hosts.openai_agents._text_tools import _inputs


def test_a_move_is_judged_at_both_ends():
    assert _inputs(PatchedFile("update_file", "old.py", "+a\n", move_to="new.py")) == [
        {"type": "update_file", "path": "old.py", "diff": "+a\n", "moveTo": "new.py"},
        {"type": "update_file", "path": "new.py", "diff": "+a\n"},
    ]
    assert _inputs(PatchedFile("delete_file", "gone.txt")) == [{"type": "delete_file", "path": "gone.txt"}]
