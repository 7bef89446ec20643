"""Conditions that ask whether a path exists, as in `test -f .env || cp .env.example .env`."""

from typing import NamedTuple

from hookit_actors._operations.bash import substitutions, tree
from hookit_actors._operations.budget import ReadingBudget
from hookit_actors._operations.expansion import expand_whole
from hookit_actors._operations.paths import absolute, normal
from hookit_actors._operations.shell import ShellState

_FILE_FLAGS = ("-e", "-f", "-s")  # Where one of these is false, the path has no content to lose.


class FileTest(NamedTuple):
    """A test of one path."""

    path: str
    missing_if: bool | None  # the result which says that it is not there; None if that cannot be told
    is_for_file: bool  # and not for a folder


def file_test(command: tree.Command, shell: ShellState, budget: ReadingBudget) -> FileTest | None:
    """None if the command is anything but a test of one known path."""
    sources = [word.source for word in command.words[:6]] if isinstance(command, tree.SimpleCommand) else []
    missing_if: bool | None
    match command, sources:
        case tree.Expression(words=[operand]), _:  # The tree keeps neither the `!` nor the `-d` of `[[ ]]`.
            flag, missing_if = "-d", None
        case tree.SimpleCommand(words=words), ["test", flag, _] | ["[", flag, _, "]"]:
            operand, missing_if = words[2], False
        case tree.SimpleCommand(words=words), ["test", "!", flag, _] | ["[", "!", flag, _, "]"]:
            operand, missing_if = words[3], True
        case _:
            return None
    if flag not in (*_FILE_FLAGS, "-d") or any(substitutions(operand)):
        return None
    path = expand_whole(operand, shell, budget)
    if not path.is_known:
        return None
    return FileTest(normal(absolute(path.marked, shell.cwd)), missing_if, is_for_file=flag in _FILE_FLAGS)
