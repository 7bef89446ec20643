"""A patch's text, read file by file."""

import pytest

from hookit_actors._operations.patches import PatchedFile, patch_accesses, read_patch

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
    PatchedFile(type="create_file", path="notes/née one.txt", diff="+first\n+*** Delete File: only text\n"),
    PatchedFile(type="update_file", path="old.py", diff="@@ def main():\n-a\n+b\n", move_to="new.py"),
    PatchedFile(type="delete_file", path="gone.txt"),
]


@pytest.mark.parametrize(
    "text",
    [
        PATCH,
        PATCH.rstrip(),
        PATCH.replace("\n", "\r\n"),
        PATCH.replace("old.py", " old.py "),
        PATCH.replace(": n", ":n").replace(": old", ":old").replace(": gone", ":gone"),
        PATCH.replace("old.py", "o\tld.py").replace("new.py", "n\re\tw.py"),
        PATCH.removeprefix("*** Begin Patch\n").removesuffix("*** End Patch\n"),
        f"apply_patch <<'EOF'\n{PATCH}EOF\n",
    ],
    ids=["plain", "no final newline", "CRLF", "padded path", "no space", "tab inside", "no envelope", "heredoc"],
)
def test_each_file_is_found(text):
    assert read_patch(text) == CHANGES
    assert [(access.kind, access.path) for access in patch_accesses(text, "/p")] == [
        ("writes", "/p/notes/née one.txt"),
        ("deletes", "/p/old.py"),
        ("writes", "/p/new.py"),
        ("deletes", "/p/gone.txt"),
    ]


def test_an_indented_header_is_both_a_header_and_context():
    assert read_patch("*** Update File: a\n@@\n *** Add File: b\n+x\n") == [
        PatchedFile(type="update_file", path="a", diff="@@\n *** Add File: b\n+x\n"),
        PatchedFile(type="create_file", path="b", diff="+x\n"),
    ]


@pytest.mark.parametrize("text", ["", "ls", "*** Begin Patch\n*** End Patch", "+a\u2028*** Delete File: b"])
def test_a_text_with_no_header_names_no_file(text):
    assert read_patch(text) == []
