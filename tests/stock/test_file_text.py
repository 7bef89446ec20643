"""A file's text is kept as its length."""

import pytest

from hookit_actors.stock._file_text import without_file_text

PATCH = "*** Begin Patch\n*** Add File: .env\n+A=1\n*** End Patch"


@pytest.mark.parametrize(
    ("tool", "given", "kept"),
    [
        ("write", {"path": ".env", "content": "A=1"}, {"path": ".env", "content": "[3 characters]"}),
        (
            "edit",
            {"edits": ({"oldText": "a", "newText": "bc"},)},
            {"edits": [{"oldText": "[1 character]", "newText": "[2 characters]"}]},
        ),
        ("push", {"files": [{"path": "a", "content": "A=1"}]}, {"files": [{"path": "a", "content": "[3 characters]"}]}),
        ("apply_patch", {"input": PATCH}, {"input": "*** Add File: .env\n[53 characters]"}),
        ("post", {"channel": "news", "text": "Hello"}, {"channel": "news", "text": "Hello"}),
    ],
)
def test_a_tools_input(tool, given, kept):
    assert without_file_text(tool, given) == kept
    assert without_file_text(tool, kept) == kept


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("cat > a <<'END'\nA=1\nB=2\nEND\nls", "cat > a <<'END'\n[7 characters]\nEND\nls"),
        ("cat <<-END | tee a\n\tA=1\n\tEND", "cat <<-END | tee a\n[4 characters]\n\tEND"),
        ("cat > a <<END\nA=1", "cat > a <<END\n[3 characters]"),
        ("echo 'A=1;2' >> web/.env.local; ls", "echo [7 characters] >> web/.env.local; ls"),
        ("tee .env <<< 'DB=secret'", "tee .env <<< 'DB=[6 characters]'"),
        ("{ echo DB=secret; } > .env", "{ echo DB=[6 characters]; } > .env"),
        ("printf 'DB=secret' | sudo tee .env", "printf 'DB=[6 characters]' | sudo tee .env"),
        ("sed -i s/x/DB=secret/ .env", "sed -i s/x/DB=[7 characters] .env"),
        (
            """python -c "open('.env','w').write('A=12')\"""",
            """python -c "open('.env','w').write('A=[2 characters]')\"""",
        ),
        ("PORT=3000 node app.js 2>/dev/null --env-file .env", None),
        ("source .env && MODE=test make > log", None),
        ("python - <<END 2>&1\nprint(1)\nEND", None),
        ("echo done > log; cat .env", None),
    ],
)
def test_a_command(command, kept):
    assert without_file_text("bash", {"command": command}) == {"command": kept or command}
