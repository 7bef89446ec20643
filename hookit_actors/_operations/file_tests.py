"""Conditions that ask whether a path exists, as in `test -f .env || cp .env.example .env`."""

from typing import NamedTuple

from hookit_actors._operations.bash import substitutions, tree
from hookit_actors._operations.budget import ReadingBudget
from hookit_actors._operations.expansion import expand_whole
from hookit_actors._operations.paths import absolute, normal
from hookit_actors._operations.shell import ShellState

_FALSE_FOR_NO_FILE = ("-e", "-f", "-s")  # Where one of these is false, the path has no content to lose.


class FileTest(NamedTuple):
    """A test of one path."""

    path: str
    no_file_if: bool | None  # the test's result that means that no file is there; None if neither does


def file_test(command: tree.Command, shell: ShellState, budget: ReadingBudget) -> FileTest | None:
    """None if the command is anything but a test of one known path."""
    sources = [word.source for word in command.words[:6]] if isinstance(command, tree.SimpleCommand) else []
    match command, sources:
        case tree.Expression(words=[operand]), _:  # The tree keeps neither the `!` nor the `-d` of `[[ ]]`.
            no_file_if = None
        case tree.SimpleCommand(words=words), ["test", flag, _] | ["[", flag, _, "]"]:
            operand = words[2]
            no_file_if = False if flag in _FALSE_FOR_NO_FILE else None
        case tree.SimpleCommand(words=words), ["test", "!", flag, _] | ["[", "!", flag, _, "]"]:
            operand = words[3]
            no_file_if = True if flag in _FALSE_FOR_NO_FILE else None
        case _:
            return None
    if any(substitutions(operand)):
        return None
    path = expand_whole(operand, shell, budget)
    return FileTest(normal(absolute(path.marked, shell.cwd)), no_file_if) if path.is_known else None
