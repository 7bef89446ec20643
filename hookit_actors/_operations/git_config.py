"""`git config`, whose file no word need name, and whose number of operands says whether it writes."""

from hookit_actors._operations.arguments import Arguments, Use
from hookit_actors._operations.shell import ShellState, literal

_WRITING_OPTIONS = (
    "--add",
    "--replace-all",
    "--unset",
    "--unset-all",
    "--rename-section",
    "--remove-section",
    "--edit",
)
_READING_OPTIONS = ("--get", "--get-all", "--get-regexp", "--get-urlmatch", "--get-color", "--get-colorbool", "--list")
_WRITING_SUBCOMMANDS = ("set", "unset", "rename-section", "remove-section", "edit")
_READING_SUBCOMMANDS = ("get", "list")


def with_config_file(arguments: Arguments, environment: ShellState) -> Arguments:
    """Add the write of the file that a command changes. The repository's own file stays unnamed, like all of `.git`."""
    if not _writes(arguments):
        return arguments
    files = arguments.values("read")
    if arguments.has_option("--global"):
        files.append(literal(_file("GIT_CONFIG_GLOBAL", environment.text_of("HOME") + "/.gitconfig", environment)))
    if arguments.has_option("--system"):
        files.append(literal(_file("GIT_CONFIG_SYSTEM", "/etc/gitconfig", environment)))
    return arguments._replace(uses=[*arguments.uses, *(Use("write", file) for file in files)], may_change_more=True)


def _writes(arguments: Arguments) -> bool:
    _, *operands = [operand.text for operand in arguments.operands]
    first = operands[0] if operands else ""
    if arguments.has_option("-e", *_WRITING_OPTIONS) or first in _WRITING_SUBCOMMANDS:
        return True
    if arguments.has_option("-l", *_READING_OPTIONS) or first in _READING_SUBCOMMANDS:
        return False
    return len(operands) > 1


def _file(variable: str, default: str, environment: ShellState) -> str:
    return environment.text_of(variable) if environment.values_of(variable) else default
