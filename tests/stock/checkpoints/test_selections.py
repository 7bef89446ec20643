"""What `find` selects, and what is moved and then deleted, counts as named."""

import pytest


@pytest.mark.parametrize(
    ("command", "is_asked"),
    [
        ("find . -name big.bin -delete", True),
        ("find data -iname '*.BIN' -exec rm {} +", True),
        ("find data -type f -mtime +7 -delete", True),
        ("find data ! -name '*.txt' -delete", True),
        ("mv data old && rm -rf old", True),
        ("mv data/big.bin a; mv a b; rm b", True),
        ("find . -name '*.pyc' -delete", False),
        ("find . -name data -prune -o -name '*.log' -delete", False),
        ("find data -type d -empty -delete", False),
        ("find data -name big.bin", False),
        ("rm -rf old; mv data old", False),
    ],
)
def test_it_asks_where_that_cannot_be_saved(project, command, is_asked):
    project.write({"data/big.bin": "x" * 2000})
    decision = project.save(command, maxFileMiB=0.001)
    assert ("data/big.bin" in (decision.reason or "")) == (not decision.passed) == is_asked


def test_what_find_selects_in_a_large_ignored_folder_is_saved(project):
    project.write({"data/a.png": "A", "data/deep/b.png": "B", "data/c.txt": "UNSELECTED"})
    assert project.save("find . -name '*.png' -delete", maxFolderFiles=1).passed
    assert b"UNSELECTED" not in project.stored()
    project.delete("data/a.png", "data/deep")
    project.undo()
    assert (project.read("data/a.png"), project.read("data/deep/b.png")) == ("A", "B")
