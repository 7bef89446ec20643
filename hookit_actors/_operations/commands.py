"""Reading one expanded command as an Operation, and then whatever that command runs."""

from collections.abc import Callable
from typing import NamedTuple

from hookit_actors._operations.arguments import Arguments, read_arguments
from hookit_actors._operations.bash.limits import MAX_DEPTH, ScriptTooComplex
from hookit_actors._operations.budget import ReadingBudget
from hookit_actors._operations.builtins import DECLARATIONS, STATE_CHANGES, printed
from hookit_actors._operations.case import program_as_found
from hookit_actors._operations.changes import changes_to, is_as_described, is_harmless_variable
from hookit_actors._operations.expansion import temporary_path
from hookit_actors._operations.folders import KnownFolders
from hookit_actors._operations.git_config import with_config_file
from hookit_actors._operations.hosts import hosts_in_redirection, hosts_in_variable, hosts_of
from hookit_actors._operations.inline_code import paths_in_code, scripts_in_code
from hookit_actors._operations.launchers import parallel_scripts, read_fd, read_find, xargs_command
from hookit_actors._operations.operation import UNKNOWN, Access, Changes, Details, Operation, shown
from hookit_actors._operations.patches import patch_accesses
from hookit_actors._operations.paths import absolute, accesses_of, normal, working_folder
from hookit_actors._operations.programs import usual_name
from hookit_actors._operations.programs.description import RUNNING_ROLES
from hookit_actors._operations.sed import paths_in_sed
from hookit_actors._operations.shell import ShellState, Value, joined, literal

# What these run can change the shell's own folder and variables.
_SAME_SHELL = ("builtin", "command", "eval", "time")
_STANDARD_INPUT = ("-", "/dev/stdin")


class Position(NamedTuple):
    """Where a command stands in its script: what reaches it, where its output goes, and how deep it is."""

    stdin: Value | None = None  # its input, where that is known
    feeders: tuple[range, ...] = ()  # the indexes of the Operations whose output reaches it
    output: list[Value] | None = None  # collects what it prints, if a pipe takes that
    depth: int = 0

    def deeper(self) -> "Position":
        if self.depth >= MAX_DEPTH:
            raise ScriptTooComplex(f"the script is nested more than {MAX_DEPTH} deep")
        return Position(self.stdin, self.feeders, self.output, self.depth + 1)


class ExpandedCommand(NamedTuple):
    """A simple command after expansion."""

    words: list[Value]
    redirected: tuple[Access, ...] = ()
    assignments: tuple[tuple[str, Value], ...] = ()
    broken: bool = False
    has_literal_words: bool = True  # no variable or substitution went into them
    has_literal_targets: bool = True  # the same, for the paths that its redirections write


class _Trap(NamedTuple):
    """A script that runs later in the shell that set it."""

    script: str
    shell: ShellState
    when_set: ShellState  # a copy of that shell as it was then
    position: Position


class CommandReader:
    """Collects the Operations of one script."""

    def __init__(
        self, folders: KnownFolders, budget: ReadingBudget, read_script: Callable[[str, ShellState, Position], None]
    ) -> None:
        self.operations: list[Operation] = []
        self._budget = budget
        self._read_script = read_script
        self._folders = folders
        self._traps: list[_Trap] = []

    def read(self, command: ExpandedCommand, shell: ShellState, position: Position) -> None:
        self._budget.spend_command()
        spelled = _program_name(command.words[0]) if command.words else ""
        program = usual_name(program_as_found(spelled))
        words = command.words[1:]
        arguments, launched = self._read_arguments(program, command, shell, position)
        cwd = working_folder(arguments, shell.cwd)
        self._budget.spend(characters=len(cwd) * (len(words) + 1))
        index = len(self.operations)
        self.operations.append(self._operation(program_as_found(spelled), command, arguments, cwd, shell, position))

        if not shell.is_remote:
            self._note_folders(self.operations[index], arguments, words, cwd, shell)
        if spelled in STATE_CHANGES:  # `CD` is no builtin, whatever the volume
            self._change_state(spelled, words, shell)
        if position.output is not None and (text := printed(program, words, arguments, position.stdin, self._budget)):
            position.output.append(text)
        if program == "trap":
            self._set_trap(arguments, shell, position.deeper())
        elif launched or arguments.program.runs_input or any(use.role in RUNNING_ROLES for use in arguments.uses):
            inner = self._inner_shell(program, command, arguments, cwd, shell)
            self._read_wrapped(program, command, arguments, inner, position.deeper())
            for launched_words in launched:
                fed = position._replace(feeders=(*position.feeders, range(index, index + 1)))
                self.read(ExpandedCommand(launched_words, has_literal_words=False), inner, fed.deeper())

    def read_traps_at_exit(self) -> None:
        """A trap was read where it was set. Its folder or its variables may be others by the end."""
        traps = self._traps
        self._traps = []
        for trap in traps:
            if trap.shell.differs_from(trap.when_set):
                self._read_script(trap.script, trap.shell.subshell(), trap.position)

    def _read_arguments(
        self, program: str, command: ExpandedCommand, shell: ShellState, position: Position
    ) -> tuple[Arguments, list[list[Value]]]:
        """Return a command's arguments, and the commands that it runs on the files that it finds."""
        words = command.words[1:]
        if program == "find":
            return read_find(words, self._budget)
        if program == "fd":
            return read_fd(words, self._budget)
        arguments = read_arguments(program, words)
        if arguments.name == "sed":
            arguments = arguments._replace(uses=arguments.uses + paths_in_sed(arguments.values("pattern")))
        if arguments.name == "git config":
            arguments = with_config_file(arguments, self._inner_shell(program, command, arguments, shell.cwd, shell))
        for code in _code_given(arguments, position.stdin):
            uses = paths_in_code(program, code, shell.text_of("HOME"))
            self._budget.spend(words=len(uses), characters=len(uses) * len(shell.cwd))
            arguments = arguments._replace(uses=arguments.uses + uses)
        return arguments, []

    def _change_state(self, builtin: str, words: list[Value], shell: ShellState) -> None:
        start = shell.cwd
        STATE_CHANGES[builtin](words, shell)
        self._budget.spend(characters=len(shell.cwd))
        is_going_back = builtin == "popd" or any(word.text == "-" for word in words)
        if shell.cwd == start or is_going_back or shell.exits_on_error or shell.is_remote:
            return
        if not self._folders.can_enter(shell.cwd, start):
            shell.folders_if_failed += (start,)

    def _note_folders(
        self, operation: Operation, arguments: Arguments, words: list[Value], cwd: str, shell: ShellState
    ) -> None:
        for access in operation._details.accesses:
            if access.kind == "deletes":
                self._folders.note_deleted(access.path)
        if arguments.name == "mktemp" and arguments.has_option("-d", "--directory"):
            self._folders.note_made(normal(absolute(temporary_path(words, shell), cwd)))
        if arguments.name == "git clone":  # which often fails, and then leaves no folder
            return
        makes_parents = arguments.name != "mkdir" or arguments.has_option("-p", "--parents")
        for value in arguments.values("create"):
            folder = normal(absolute(value.marked, cwd))
            self._folders.note_made(folder, is_sure=self._folders.can_make(folder, cwd, makes_parents=makes_parents))

    def _set_trap(self, arguments: Arguments, shell: ShellState, position: Position) -> None:
        for script in _scripts(arguments):
            self._traps.append(_Trap(script.marked, shell, shell.subshell(), position))
            with self._folders.in_branch():
                self._read_script(script.marked, shell.subshell(), position)

    def _operation(
        self,
        program: str,
        command: ExpandedCommand,
        arguments: Arguments,
        cwd: str,
        shell: ShellState,
        position: Position,
    ) -> Operation:
        accesses = [] if shell.is_remote else accesses_of(arguments, cwd, self._folders.is_made)
        texts = [f"{name}={value.text}" for name, value in command.assignments]
        if position.stdin:
            self._budget.spend(characters=len(position.stdin.text))
            texts.append(position.stdin.text)
        if program == "apply_patch" and not shell.is_remote:
            for patch in (*texts, *(operand.text for operand in arguments.operands)):
                accesses += patch_accesses(patch, cwd)
        is_unknown = (
            command.broken
            or arguments.has_unknown_operand
            or (bool(command.words) and not command.words[0].is_known)
            or (UNKNOWN in cwd and any(access.path.startswith(cwd) for access in accesses))
        )
        hosts = list(hosts_of(arguments))
        for name, value in command.assignments:
            hosts += hosts_in_variable(name, value.marked)
        for access in command.redirected:
            hosts += hosts_in_redirection(access.path)
        details = Details(
            accesses=_sparing((*accesses, *command.redirected), shell.absent_file),
            options=arguments.options,
            operands=arguments.operands,
            hosts=tuple(hosts),
            texts=tuple(texts),
            place=len(self.operations),
            feeders=position.feeders,
            names=tuple(dict.fromkeys((program, usual_name(program)))),
        )
        return Operation(
            program=program,
            words=tuple([shown(word.text) for word in command.words]),
            unknown=is_unknown,
            folder=shown(cwd),
            changes=_changes(command, arguments, details.accesses, shell),
            _details=details,
        )

    def _inner_shell(
        self, program: str, command: ExpandedCommand, arguments: Arguments, cwd: str, shell: ShellState
    ) -> ShellState:
        if arguments.program.remote:
            return ShellState.remote()
        inner = shell if program in _SAME_SHELL else shell.child()
        inner.cwd = cwd
        for name, value in command.assignments:
            inner.export(name, value)
        return inner

    def _read_wrapped(
        self, program: str, command: ExpandedCommand, arguments: Arguments, shell: ShellState, position: Position
    ) -> None:
        if program == "parallel":
            for script in parallel_scripts(arguments, self._budget):
                self._read_script(script.marked, shell, position._replace(stdin=None))
            return
        words = xargs_command(arguments, self._budget) if program == "xargs" else arguments.values("command")
        if words:
            self._budget.spend(words=len(words))
            wrapped = _wrapped_command(words, command, is_remote=shell.is_remote)
            self.read(wrapped, shell, position)
        scripts = _scripts(arguments)
        is_shell = arguments.program.runs_input and arguments.program.hands_over
        if is_shell and scripts:
            # After `sh -c SCRIPT` come `$0` and then the script's arguments.
            shell.arguments = tuple(use.value for use in arguments.uses if not use.option)[2:]
        if is_shell and arguments.has_option("-e"):
            shell.exits_on_error = True
        for script in scripts:
            self._read_script(script.marked, shell, position)
        has_else_to_run = words or scripts or _names_file_to_run(arguments)
        if position.stdin and arguments.program.runs_input and not has_else_to_run:
            self._read_script(position.stdin.marked, shell, position._replace(stdin=None))


def _changes(
    command: ExpandedCommand, arguments: Arguments, accesses: tuple[Access, ...], shell: ShellState
) -> Changes:
    is_function = bool(command.words) and command.words[0].text in shell.functions
    if command.broken or shell.is_remote or is_function or not command.has_literal_targets:
        return "anything"
    variables = [name for name, _ in command.assignments]
    if arguments.name in (*DECLARATIONS, "read", "unset"):
        variables += [operand.text.partition("=")[0] for operand in arguments.operands]
    is_exported = bool(command.words) and arguments.name not in ("read", "unset")
    if not all(is_harmless_variable(name, is_exported=is_exported) for name in variables):
        return "anything"
    if command.words and not is_as_described(command.words, arguments, is_literal=command.has_literal_words):
        return "anything"
    return changes_to(accesses)


def _sparing(accesses: tuple[Access, ...], absent_file: str | None) -> tuple[Access, ...]:
    """Writing a file that is not there loses no content."""
    if absent_file is None:
        return accesses
    return tuple(
        each._replace(keeps_content=True) if (each.kind, each.path) == ("writes", absent_file) else each
        for each in accesses
    )


def _program_name(word: Value) -> str:
    name = word.marked.rpartition("/")[2]
    return shown(word.text) if UNKNOWN in name else name.removesuffix(".exe")


def _wrapped_command(words: list[Value], wrapper: ExpandedCommand, *, is_remote: bool) -> ExpandedCommand:
    """The command that a wrapper runs, less the `NAME=value` words that `env` and `sudo` take before it."""
    assignments = list(wrapper.assignments)
    start = 0
    for word in words:
        if "=" in word.marked:
            assignments.append((word.marked.partition("=")[0], word.after("=")))
        elif word.text not in ("-", "--"):
            break
        start += 1
    command = words[start:]
    if command and command[0].is_known and "@" in command[0].text.rpartition("/")[2]:
        package = command[0].text.rpartition("@")[0]  # as in `npx prisma@latest`
        command[0] = Value(package, package)
    return ExpandedCommand(command, () if is_remote else wrapper.redirected, tuple(assignments), wrapper.broken)


def _scripts(arguments: Arguments) -> list[Value]:
    """Each option's script, and the one that the operands make together, as in `eval a b`."""
    scripts = [use.value for use in arguments.uses if use.role == "script" and use.option]
    operands = [use.value for use in arguments.uses if use.role == "script" and not use.option]
    for code in arguments.values("code"):
        scripts += scripts_in_code(arguments.name, code)
    # As in `eval "$(echo …)"` and `sh <(echo …)`.
    substituted = [*scripts, *operands, *(arguments.values("read")[:1] if arguments.program.runs_input else ())]
    scripts += [literal(value.printed) for value in substituted if value.printed]
    return [*scripts, joined(operands, " ")] if operands else scripts


def _code_given(arguments: Arguments, stdin: Value | None) -> list[Value]:
    """Return the code in another language that an interpreter gets as a word, or else as its input."""
    code = arguments.values("code")
    if stdin and arguments.program.interprets_input and not code and not arguments.values("command"):
        return [] if _names_file_to_run(arguments) else [stdin]
    return code


def _names_file_to_run(arguments: Arguments) -> bool:
    files = [use.value for use in arguments.uses if use.role in ("read", "pattern") and not use.option]
    return bool(files) and files[0].text not in _STANDARD_INPUT
