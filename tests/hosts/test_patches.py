"""A patch's text, read file by file."""

import pytest

from hookit_actors.hosts._patches import FileChange, read_patch

PATCH = """\
*** Begin Patch
*** Add File: notes/née one.txt
+first
+*** Delete File: only text
*** Update File: old.py
*** Move to: new.py
@@ def main():
-a
+b
*** Delete File: gone.txt
*** End Patch
"""
CHANGES = [
    FileChange(type="create_file", path="notes/née one.txt", diff="+first\n+*** Delete File: only text\n"),
    FileChange(type="update_file", path="old.py", diff="@@ def main():\n-a\n+b\n", move_to="new.py"),
    FileChange(type="delete_file", path="gone.txt"),
]


@pytest.mark.parametrize(
    "text",
    [
        PATCH,
        PATCH.rstrip(),
        PATCH.replace("\n", "\r\n"),
        PATCH.replace("old.py", " old.py "),
        PATCH.removeprefix("*** Begin Patch\n").removesuffix("*** End Patch\n"),
        f"apply_patch <<'EOF'\n{PATCH}EOF\n",
    ],
    ids=["plain", "no final newline", "CRLF", "padded path", "no envelope", "heredoc"],
)
def test_each_file_is_found(text):
    assert read_patch(text) == CHANGES


def test_an_indented_header_is_both_a_header_and_context():
    assert read_patch("*** Update File: a\n@@\n *** Add File: b\n+x\n") == [
        FileChange(type="update_file", path="a", diff="@@\n *** Add File: b\n+x\n"),
        FileChange(type="create_file", path="b", diff="+x\n"),
    ]


@pytest.mark.parametrize("text", ["", "ls", "*** Begin Patch\n*** End Patch", "+a\u2028*** Delete File: b"])
def test_a_text_with_no_header_names_no_file(text):
    assert read_patch(text) == []


def test_a_move_is_judged_at_both_ends():
    diff = CHANGES[1].diff
    assert CHANGES[1].inputs() == [
        {"type": "update_file", "path": "old.py", "diff": diff, "moveTo": "new.py"},
        {"type": "update_file", "path": "new.py", "diff": diff},
    ]
    assert CHANGES[2].inputs() == [{"type": "delete_file", "path": "gone.txt"}]
