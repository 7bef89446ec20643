"""What `find` selects, what a list may name, and what is moved and then deleted, counts as named."""

import os
import shlex
import subprocess

import pytest

from hookit_actors.stock._checkpoints.find import selected_by
from hookit_actors.stock._checkpoints.settings import Settings
from hookit_actors.stock._deadline import Deadline
from hookit_actors.testing import make_invocation
from tests.stock.checkpoints.kit import bash


@pytest.mark.parametrize(
    ("command", "is_asked"),
    [
        ("find . -name big.bin -delete", True),
        ("find data -iname '*.BIN' -exec rm {} +", True),
        ("find data -type f -mtime +7 -delete", True),
        ("find data ! -name '*.txt' -delete", True),
        ("find data -name '*.bin' | xargs rm", True),
        ("find data -name '*.bin' -print0 | sort -z | xargs -0 rm -f", True),
        ('find data -type f | while read -r f; do rm "$f"; done', True),
        ("rm $(ls data/*.bin)", True),
        ("cd data && ls | xargs rm", True),
        ("find data -type f | grep -v keep | xargs rm", True),
        ("echo data/big.bin | xargs rm", True),
        ("printf '%s\\n' data/*.bin | xargs rm", True),
        ("grep -rl x data | xargs rm", True),
        ("grep -l x data/*.bin | xargs rm", True),
        ("git ls-files -o | xargs grep -l x | xargs rm", True),
        ('find "$FOLDER" -type f | xargs rm', True),
        ("find . -name '*.tmp' | xargs grep -l x | xargs rm", False),
        ("rg -l x data | xargs rm", True),
        ("fd -e bin . data -x rm", True),
        ("git ls-files -o | xargs rm", True),
        ("cat list | xargs rm", True),
        ("xargs rm < list", True),
        ("rm $(cat list)", True),
        ('while read -r f; do rm "data/$f"; done < list', True),
        ("find data -type f -exec truncate -s 0 {} +", True),
        ("ls data/* | xargs shred", True),
        ("mv data/big.bin /dev/null", True),
        ("find src -type f | grep tmp | xargs rm", False),
        ("echo src/a | xargs rm", False),
        ("grep -rl x src | xargs rm", False),
        ("fd -e bin . src -x rm", False),
        ("cd src && cat list | xargs rm", False),
        ('while read -r f; do rm "src/$f"; done < list', False),
        ("git ls-files -o | xargs wc -l", False),
        ("find data -type f -exec cp {} src ';'", False),
        ("docker ps -q | xargs docker rm", False),
        ("git ls-files -o | xargs git rm --cached", False),
        ('rm -f "$LOCK"', False),
        ('rm "$(mktemp)"', False),
        ('f=$(mktemp); ls | xargs wc > "$f"; rm "$f"', False),
        ('rm -f "$(git rev-parse --git-dir)/index.lock"', False),
        ("find data -name '*.tmp' | xargs rm", False),
        ("mv data old && rm -rf old", True),
        ("mv data/big.bin a; mv a b; rm b", True),
        ("find . -name '*.pyc' -delete", False),
        ("find . -regex '.*[.]pyc' -delete", False),
        ("find . -name data -prune -o -name '*.log' -delete", False),
        ("find data -type d -empty -delete", False),
        ("find data -name big.bin", False),
        ("mv data old && rm old/big.bin", True),
        ("mv data old && rm old/other", False),
        ("find . -regex '.*~' -delete", False),
        ("find . -name '~$*' -delete", False),
        ("find . -name '*.tmp' -delete -o -type d -exec chmod 755 {} +", False),
        ("rm -rf old; mv data old", False),
    ],
)
def test_it_asks_where_that_cannot_be_saved(project, command, is_asked):
    project.write({"data/big.bin": "x" * 2000, "src/a": "x"})
    decision = project.save(command, maxFileMiB=0.001)
    assert ("data/big.bin" in (decision.reason or "")) == (not decision.passed) == is_asked


@pytest.mark.parametrize(
    "expression",
    [
        ". -type d -name data -prune",
        ". ( -name *.csv -o -empty ) -type f",
        ". -name *.csv ! -empty",
        ". -path ./data/* -type f",
        "data/ src -iname [^a]*.CSV",
        ". -maxdepth 1 -name *.csv",
        "data -mindepth 2 -type f",
        ". -name *.csv -not -path ./data/*",
        ". -path ./data -prune -o -name *.csv",
        ". -type f -name data*",
        ". -type l",
        r". -regex .*\.csv?",
        r". -regex .*/\(top\|[ab]\)\.\(csv\|png\)",
        r". -regextype posix-extended -regex .*\.(txt|md)$",
    ],
)
def test_it_selects_what_find_does(project, expression):
    project.write({"top.csv": "1", "empty": "", "data/a.csv": "2", "data/deep/b.csv": "3", "data/c.txt": "4"})
    (project / "link.csv").symlink_to("data")
    words = expression.split()
    printed = subprocess.run(["find", *words, "-print"], cwd=project.path, capture_output=True, text=True).stdout
    found = {os.path.normpath(project / line) for line in printed.splitlines() if "/.git/" not in line}
    call = bash(shlex.join(["find", *words, "-exec", "rm", "-r", "{}", "+"]))
    find = make_invocation(call, cwd=project.path).operations[0]
    assert set(selected_by(find, ["-exec"], [str(project.path)], Settings.of({}).skip, Deadline())) == found


@pytest.mark.parametrize(
    "command",
    [
        "find . -name '*.png' -delete -o -type d -empty -delete",
        "find . -regex '.*[.]png' -delete",
        "find . -name '*.png' | sort | xargs rm",
        "ls data/*.png data/*/*.png | xargs rm",
        "find . -name '*.png' -exec sh -c 'rm \"$1\"' _ {} ';'",
        "rm $(find data -name '*.png')",
    ],
)
def test_what_find_selects_in_a_large_ignored_folder_is_saved(project, command):
    project.write({"data/a.png": "A", "data/deep/b.png": "B", "data/c.txt": "UNSELECTED"})
    assert project.save(command, maxFolderFiles=1).passed
    assert b"UNSELECTED" not in project.stored()
    project.delete("data/a.png", "data/deep")
    project.undo()
    assert (project.read("data/a.png"), project.read("data/deep/b.png")) == ("A", "B")


def test_a_list_that_cannot_be_told_may_name_a_file_of_a_large_ignored_folder(project):
    project.write({"data/a.png": "A", "data/b.png": "B"})
    assert project.save("cat list | xargs rm", maxFolderFiles=1).passed
    project.delete("data/a.png")
    project.undo()
    assert project.read("data/a.png") == "A"


def test_such_a_list_does_not_name_the_whole_home(project):
    project.write({"private": "PRIVATE"})
    assert project.save("cat list | xargs rm", env={"HOME": str(project.path)}).passed
    assert b"PRIVATE" not in project.stored()


def test_a_listing_that_feeds_no_deletion_names_nothing(project):
    project.write({"data/a": "DATA", "data/b": "DATA"})
    project.save('ls data; find data; rm -f "$LOCK"', maxFolderFiles=1)
    assert b"DATA" not in project.stored()
