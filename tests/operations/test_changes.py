"""Which files a call can change. Bash, run in a throwaway folder, is the oracle for every "nothing" and "named"."""

import os
import subprocess
from pathlib import Path

import pytest

from hookit_actors._operations.disk import Disk
from hookit_actors._operations.operation import Surroundings
from tests.operations.kit import read

LEAVE_FILES_ALONE = [
    "ls -la && cat a.txt $OTHER | head -3 2>/dev/null",
    "cd src && grep -rn a . | sort -u | uniq -c | wc -l",
    "sed -n '1,5p;/w/,$p' a.txt; sed -e 's|a/[|]|w|g' -e '/e/{d;}' a.txt",
    "awk 'NR > 1 || /a|b/ { print $1 }' a.txt",
    "find . -name '*.txt' -exec grep -l a {} + | xargs wc -l",
    "LC_ALL=C timeout 5 env TZ=UTC sh -c 'cat a.txt'",
    'name=a.txt; for f in src/*; do echo "$f $(cat $name)"; done',
    "git -C src status --short; git log -3 --stat; git diff HEAD -- a.txt; git branch -a; git config user.name",
    "/bin/cat a.txt >&2",
]
WRITE_WHAT_THEY_NAME = [
    'echo "$PWD" > new.txt',
    "cat > link <<E\n$PWD\nE",
    "sed -i s/a/b/ a.txt",
    "sort -o a.txt src/b.txt",
    "sort --out=a.txt src/b.txt",
    "uniq a.txt src/b.txt",
    "find . -fprint a.txt",
    "cd src && rm -f ./*.txt",
    "mkdir -p new/deep && cp a.txt src && mv a.txt new/deep",
    "nice sh -c 'ls | tee a.txt'",
    "{ ls; } > a.txt",
    "rm -r src",
]
MAY_CHANGE_ANYTHING = [
    "make clean",
    "./cat a.txt",
    "$READER a.txt",
    "sh cleanup.sh",
    "cat cleanup.sh | sh",
    "source cleanup.sh",
    "timeout 5 python a.py",
    'sh -c "cat $A"',
    "ls; echo $(make)",
    "ls() { :; }; ls",
    "alias ls=make",
    "PATH=. ls",
    "PATH=.; ls",
    "export GIT_EXTERNAL_DIFF=a; git diff",
    "env LD_PRELOAD=a.so ls",
    "ls > $OUT",
    "ls > ${OUT:-a.txt}",
    "rm ${FILE:-a.txt}",
    "sort $OPTIONS a.txt",
    "sort *",
    "sort --compress-program=a a.txt",
    "rm src/**/*.txt",
    "ls | xargs rm",
    "ls | xargs sed s/a/b/",
    "find . -delete",
    "find . -exec make {} +",
    "find . -execdir touch a ';'",
    "fd -e txt -x rm",
    "sed -n 'w out' a.txt",
    "sed -n -e p -e '2W out' a.txt",
    "sed 's/a/b/w out' a.txt",
    "sed 's/a/b/ge' a.txt",
    "sed 's/[/]/p/w out' a.txt",
    "sed '1e make' a.txt",
    "sed '/a/{p;w out\n}' a.txt",
    "sed -f edits.sed a.txt",
    "sed -i.bak s/a/b/ a.txt",
    "awk '{ print \";\" > $1 }' a.txt",
    "awk '{ printf $1 | \"sh\" }' a.txt",
    "awk '{ system($1) }' a.txt",
    "awk -i inplace 1 a.txt",
    "rg --pre make a",
    "cp -b a.txt src",
    "cp src/*",
    "uniq src/*",
    "ls | tee -",
    "fd -H . src -x rm",
    "git stash -- list",
    "cp -r src/. other",
    "tar xf a.tar",
    "mv link other; echo a > other",
    "make || cd src; rm b.txt",
    "true && cd src; rm b.txt",
    "git add a.txt",
    "git checkout a.txt",
    "git branch -D old",
    "git branch new",
    "git stash",
    "git -c core.fsmonitor=a status",
    "git config user.name me",
    "git grep -O a",
    "gh pr checkout 1",
    "ssh host ls",
    "ls 'a",
    ("notes", {"command": "ls"}),
    ("save", {"path": "a.txt"}),
    ("apply_patch", {"command": "*** no file is named"}),
]


def changes(call):
    return max((operation.changes for operation in read(call)), key=["nothing", "named", "anything"].index)


@pytest.mark.parametrize("call", [*LEAVE_FILES_ALONE, ("read", {"path": "a"}), ("grep", {}), ("ls", {})])
def test_it_leaves_files_alone(call):
    assert changes(call) == "nothing"


@pytest.mark.parametrize(
    "call", [*WRITE_WHAT_THEY_NAME, "git diff --output=a", "git blame --output=a b", ("edit", {"path": "a"})]
)
def test_it_writes_what_it_names(call):
    assert changes(call) == "named"


@pytest.mark.parametrize("call", MAY_CHANGE_ANYTHING)
def test_it_may_change_anything(call):
    assert changes(call) == "anything"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and not path.is_symlink()}


@pytest.mark.parametrize("script", [*LEAVE_FILES_ALONE, *WRITE_WHAT_THEY_NAME])
def test_bash_changes_no_other_file(script, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "a.txt").write_text("a\na\n")
    (tmp_path / "src/b.txt").write_text("b\n")
    (tmp_path / "link").symlink_to("src/b.txt")
    here = str(tmp_path)
    named = [
        Path(path) for each in read(script, Surroundings(here, here, here, here), disk=Disk()) for path in each.writes
    ]

    before = contents(tmp_path)
    environment = {"PATH": os.defpath, "HOME": here, "GIT_CEILING_DIRECTORIES": str(tmp_path.parent)}
    subprocess.run(["bash", "-c", script], cwd=here, env=environment, input=b"", capture_output=True, check=False)
    changed = {path for path, _ in before.items() ^ contents(tmp_path).items()}

    assert bool(changed) == (script in WRITE_WHAT_THEY_NAME)
    assert [path for path in changed if not any(map(path.is_relative_to, named))] == []


def test_only_some_writes_destroy_content():
    script = "a >> kept; tee -a kept; touch kept; mkdir kept; chmod 600 kept; mv kept /a; b > /b; rm /c; sed -i p /d"
    assert [path for operation in read(script) for path in operation.destroys] == ["/a", "/b", "/c", "/d"]


def test_an_operation_has_its_folder_and_its_arguments():
    operation = read("cd src && git -C lib checkout -qb new -- a.txt")[-1]
    assert operation.folder == "/home/me/shop/src/lib"
    assert operation.options == (("-C", "lib"), ("-q", None), ("-b", "new"), ("--", None))
    assert operation.operands == ("checkout", "a.txt")
