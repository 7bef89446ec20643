"""What a script of sed does besides editing its stream."""

import re
from collections.abc import Sequence

from hookit_actors._operations.arguments import Use
from hookit_actors._operations.shell import Value, literal

# The commands of sed that only edit its stream, which leaves out `w`, `W`, `e` and the `w` and `e` flags of `s`.
_SED_REGEX = r"(?:\\.|\[\^?\]?(?:\[:\w+:\]|[^\]\n\[])*+\]|(?!(?P={0}))[^\\\n\[])*+"
_SED_ADDRESS = r"(?:[\d$,+~! ]|(?P<slash>/)" + _SED_REGEX.format("slash") + r"/I?)*+"
_SED_SUBSTITUTION = (
    r"s(?P<end>[/|#,@:!%~])" + _SED_REGEX.format("end") + r"(?P=end)(?:\\.|(?!(?P=end))[^\\\n])*+(?P=end)[gpiImM\d]*"
)
# The text of `a`, `c` and `i` runs to the end of its line, and on past each backslash.
_SED_TEXT = r"[aci](?:\\.|[^\\\n])*+"
_SED_COMMAND = re.compile(
    rf"\s*+{_SED_ADDRESS}(?:[{{}}]|(?:{_SED_SUBSTITUTION}|{_SED_TEXT}|[dDgGhHlnNpPqQx=]|) *+(?:[;\n}}]|\Z))", re.DOTALL
)
# A file's name runs to the end of its line.
_SED_FILE_COMMAND = re.compile(rf"\s*+{_SED_ADDRESS}(?:{_SED_SUBSTITUTION})?(?P<letter>[rRwW]) *+(?P<path>[^\n]++)")


def sed_only_prints(script: str) -> bool:
    position = 0
    while position < len(script):
        command = _SED_COMMAND.match(script, position)
        if not command:
            return False
        position = command.end()
    return True


def paths_in_sed(scripts: Sequence[Value]) -> list[Use]:
    """The files of its `r` and `w` commands, up to the first command that we do not know."""
    script = "\n".join(value.marked for value in scripts)
    uses = []
    position = 0
    while position < len(script):
        command = _SED_FILE_COMMAND.match(script, position)
        if command:
            uses.append(Use("read" if command["letter"] in "rR" else "write", literal(command["path"]), option="code"))
        elif not (command := _SED_COMMAND.match(script, position)):
            break
        position = command.end()
    return uses
