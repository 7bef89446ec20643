"""Walking a script's syntax tree in the order that bash would run it."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from hookit_actors._operations.bash import ScriptTooComplex, parse, substitutions, tree
from hookit_actors._operations.budget import ReadingBudget
from hookit_actors._operations.builtins import DECLARATIONS
from hookit_actors._operations.changes import with_order_considered
from hookit_actors._operations.commands import CommandReader, ExpandedCommand, Position
from hookit_actors._operations.disk import Disk
from hookit_actors._operations.expansion import expand, expand_whole, plain_text
from hookit_actors._operations.file_tests import FileTest, file_test
from hookit_actors._operations.folders import KnownFolders
from hookit_actors._operations.operation import Access, Operation, Surroundings
from hookit_actors._operations.redirections import has_literal_targets, redirected_accesses, zsh_targets
from hookit_actors._operations.shell import ShellState, Value, joined, literal, unknown

_Node = TypeVar("_Node")


class _Redirections(NamedTuple):
    """What a command's redirections do to paths, and where they leave the command."""

    accesses: tuple[Access, ...]
    position: Position


def read_scripts(
    scripts: list[str], surroundings: Surroundings, budget: ReadingBudget, disk: Disk | None
) -> list[Operation]:
    """The Operations of some scripts, each of which has a shell of its own."""
    reader = _ScriptReader(KnownFolders(surroundings, disk, is_brief=budget.is_brief), budget)
    for script in scripts:
        reader.read_text(script, ShellState.started_in(surroundings), Position())
        reader.commands.read_traps_at_exit()
    return with_order_considered(reader.commands.operations)


def _with_input(position: Position, source: Value, *, is_text: bool) -> Position:
    stdin = position.stdin
    if source.printed is not None:
        stdin = literal(source.printed)
    elif is_text:
        stdin = source
    return position._replace(stdin=stdin, feeders=(*position.feeders, *source.feeders))


def _ends_with_exit(command: tree.Command) -> bool:
    while isinstance(command, tree.Group) and command.body:
        command = command.body[-1]
    return isinstance(command, tree.SimpleCommand) and [word.literal for word in command.words[:1]] == ["exit"]


def _hardly_fails(command: tree.Command) -> bool:
    start = [word.source for word in command.words[:2]] if isinstance(command, tree.SimpleCommand) else []
    return start in (["mkdir", "-p"], ["rm", "-rf"])


@contextlib.contextmanager
def _as_condition(shell: ShellState) -> Iterator[None]:
    """`set -e` does not end the script when a condition fails."""
    was_set = shell.exits_on_error
    shell.exits_on_error = False
    yield
    shell.exits_on_error |= was_set


class _ScriptReader:
    def __init__(self, folders: KnownFolders, budget: ReadingBudget) -> None:
        self.commands = CommandReader(folders, budget, self.read_text)
        self._folders = folders
        self._budget = budget
        self._calls: list[list[str]] = []  # the words of the function calls whose bodies are being read
        self._consumers: list[tree.Script] = []  # the bodies of `>(…)`, which are read after their command

    def read_text(self, script: str, shell: ShellState, position: Position) -> None:
        self._budget.spend(characters=len(script))
        for command in parse(script, depth=position.depth):
            self._command(command, shell, position)

    def _nested(self, script: tree.Script, shell: ShellState, position: Position) -> None:
        position = position.deeper()
        for command in script:
            self._command(command, shell, position)

    def _since(self, start: int) -> tuple[range, ...]:
        """The Operations that were read from this index on."""
        end = len(self.commands.operations)
        return (range(start, end),) if end > start else ()

    def _command(self, command: tree.Command, shell: ShellState, position: Position) -> None:
        self._budget.spend(words=1)
        shell.go_on_regardless()
        start = len(self.commands.operations)
        waiting = len(self._consumers)
        match command:
            case tree.SimpleCommand():
                position = self._in_each_folder(self._simple, command, shell, position)
            case tree.Pipeline():
                self._pipeline(command, shell, position)
            case tree.AndOr():
                self._and_or(command, shell, position)
            case tree.Subshell():
                self._nested(command.body, shell.subshell(), position)
            case tree.Group(negated=True):
                with _as_condition(shell):
                    self._nested(command.body, shell, position)
                shell.go_on_regardless()
            case tree.Group():
                self._nested(command.body, shell, position)
            case tree.If():
                self._if(command, shell, position)
            case tree.Case():
                patterns = [pattern for arm in command.arms for pattern in arm.patterns]
                self._substitute([command.subject, *patterns], shell, position)
                self._branches([arm.body for arm in command.arms], shell, position)
            case tree.While():
                self._while(command, shell, position)
            case tree.For():
                self._for(command, shell, position)
            case tree.Function():
                self._define(command, shell, position)
            case tree.Expression():
                self._substitute(command.words, shell, position)
            case tree.Redirected():
                position = self._in_each_folder(self._redirect, command, shell, position)
                self._command(command.command, shell, position)
        while len(self._consumers) > waiting:
            fed = position._replace(feeders=(*position.feeders, *self._since(start)))
            self._nested(self._consumers.pop(), shell.subshell(), fed)

    def _in_each_folder(
        self,
        read: Callable[[_Node, ShellState, Position], Position],
        command: _Node,
        shell: ShellState,
        position: Position,
    ) -> Position:
        """Read a command in the shell's folder, and again in each folder where a failed `cd` may have left it."""
        if not shell.other_folders:
            return read(command, shell, position)
        if self._budget.is_brief:  # which has no disk, and must not differ from a reading that has one
            raise ScriptTooComplex("only the disk can tell whether a `cd` succeeds")
        folders = shell.other_folders
        shell.other_folders = ()
        strays = [shell.subshell() for _ in folders]
        result = read(command, shell, position)
        for folder, stray in zip(folders, strays, strict=True):
            stray.cwd = folder
            read(command, stray, position._replace(output=None))
            shell.may_also_be_in(stray.cwd, *stray.other_folders)
            shell.folders_if_failed += stray.folders_if_failed
        return result

    def _redirect(self, command: tree.Redirected, shell: ShellState, position: Position) -> Position:
        accesses, position = self._redirections(command.redirections, (), shell, position)
        if accesses:
            is_literal = has_literal_targets(command.redirections)
            self.commands.read(ExpandedCommand([], accesses, has_literal_targets=is_literal), shell, position)
        return position

    def _pipeline(self, pipeline: tree.Pipeline, shell: ShellState, position: Position) -> None:
        start = len(self.commands.operations)
        stdin = position.stdin
        for command in pipeline.commands:
            output = position.output if command is pipeline.commands[-1] else []
            feeders = (*position.feeders, *self._since(start))
            self._command(command, shell.subshell(), Position(stdin, feeders, output, position.depth))
            stdin = joined(output, "") if output and output is not position.output else None

    @contextlib.contextmanager
    def _after_test(self, test: FileTest | None, result: bool | None, shell: ShellState) -> Iterator[None]:
        """Around commands that run only if a condition has had this result. None stands for either."""
        outer = shell.absent_file
        missing = test.path if test and result is not None and test.missing_if in (result, None) else None
        if test and test.is_for_file and missing:
            shell.absent_file = missing
        with self._folders.in_branch(missing=missing):
            yield
        shell.absent_file = outer

    def _and_or(self, chain: tree.AndOr, shell: ShellState, position: Position) -> None:
        with _as_condition(shell):
            self._command(chain.commands[0], shell, position)
        if "||" not in chain.operators and all(map(_hardly_fails, chain.commands[:-1])):
            self._rest_of_chain(chain, shell, position)
            return
        # In `a || b && c`, the last runs whatever the first has given.
        result = chain.operators[0] == "&&" if len(set(chain.operators)) == 1 else None
        with self._after_test(file_test(chain.commands[0], shell, self._budget), result, shell):
            self._rest_of_chain(chain, shell, position)

    def _rest_of_chain(self, chain: tree.AndOr, shell: ShellState, position: Position) -> None:
        before = shell.subshell()
        failed_in: tuple[str, ...] = ()  # where a failed `cd` has left the shell, which then skips what follows `&&`
        for operator, command in zip(chain.operators, chain.commands[1:], strict=True):
            failed_in += shell.take_folders_if_failed()
            with contextlib.nullcontext() if command is chain.commands[-1] else _as_condition(shell):
                if operator == "&&":
                    self._command(command, shell, position)
                    continue
                fallback = shell.subshell() if _ends_with_exit(command) else shell
                skipped = shell.subshell()
                fallback.may_also_be_in(*failed_in)
                failed_in = ()
                self._command(command, fallback, position)
                shell.merge(skipped)
        shell.folders_if_failed += failed_in
        # `mkdir a && cd a` is taken to succeed, but `[ -n "$1" ] && target=$1` may well not.
        shell.merge_variables(before)

    def _if(self, command: tree.If, shell: ShellState, position: Position) -> None:
        outcomes = []
        test = None
        for branch in command.branches:
            with _as_condition(shell):
                self._nested(branch.condition, shell, position)
            failed_in = shell.take_folders_if_failed()
            outcomes.append(shell.subshell())
            if branch.condition:  # An `else` has none, and runs where the last one has failed.
                test = file_test(branch.condition[-1], shell, self._budget)
            with self._after_test(test, bool(branch.condition), outcomes[-1]):
                self._nested(branch.body, outcomes[-1], position)
            shell.may_also_be_in(*failed_in)
        for outcome in outcomes:
            shell.merge(outcome)

    def _while(self, loop: tree.While, shell: ShellState, position: Position) -> None:
        start = shell.cwd
        with _as_condition(shell):
            self._nested(loop.condition, shell, position)
        has_moved = shell.cwd != start
        self._branches([loop.body], shell, position)
        if has_moved:  # as in `while cd ..`, whose next round goes further
            self._nested(loop.condition, shell.subshell(), position)

    def _branches(self, bodies: list[tree.Script], shell: ShellState, position: Position) -> None:
        """Read bodies of which any one, or none, may run."""
        before = shell.subshell()
        for body in bodies:
            branch = before.subshell()
            with self._folders.in_branch():
                self._nested(body, branch, position)
            shell.merge(branch)

    def _for(self, loop: tree.For, shell: ShellState, position: Position) -> None:
        items = self._values(loop.words, shell, position) if loop.words else shell.arguments
        for item in items or [unknown(f"${loop.name}")]:
            shell.assign(loop.name, (item,))
            self._nested(loop.body, shell, position)

    def _define(self, function: tree.Function, shell: ShellState, position: Position) -> None:
        # The body counts even if no call is seen, since a later command in the same shell may make one.
        inner = shell.subshell()
        inner.arguments = None
        with self._folders.in_branch():
            self._command(function.body, inner, position)
        shell.functions[function.name] = function.body

    def _call(self, body: tree.Command, command: ExpandedCommand, shell: ShellState, position: Position) -> None:
        words = [word.text for word in command.words]
        is_recursive = any(call[0] == words[0] for call in self._calls)
        # How far computed arguments recur cannot be known. The definition was read with unknown ones, for that case.
        if words in self._calls or (is_recursive and not command.has_literal_words):
            return
        inner = shell.subshell()
        inner.arguments = tuple(command.words[1:])
        self._calls.append(words)
        self._nested((body,), inner, position)
        self._calls.pop()
        inner.arguments = shell.arguments
        shell.merge(inner)

    def _simple(self, command: tree.SimpleCommand, shell: ShellState, position: Position) -> Position:
        is_declaration = bool(command.words) and command.words[0].source in DECLARATIONS
        words = self._values(command.words, shell, position, whole=is_declaration)
        assignments = []
        for assignment in command.assignments:
            values = self._assigned(assignment, shell, position)
            is_array = bool(assignment.value.parts) and isinstance(assignment.value.parts[0], tree.Array)
            all_values = (
                self._appended(assignment.name, values, shell, is_array=is_array) if assignment.appends else values
            )
            assignments.append((assignment.name, joined(values if is_array else all_values, " ")))
            if not words:
                shell.assign(assignment.name, all_values)
        accesses: tuple[Access, ...] = ()
        if command.redirections:
            accesses, position = self._redirections(command.redirections, command.words, shell, position)
        if feeders := {feeder: None for word in words for feeder in word.feeders}:
            position = position._replace(feeders=(*position.feeders, *feeders))
        expanded = ExpandedCommand(
            words=words,
            redirected=accesses,
            assignments=tuple(assignments),
            broken=command.broken,
            has_literal_words=all(word.literal is not None for word in command.words),
            has_literal_targets=has_literal_targets(command.redirections),
        )
        self.commands.read(expanded, shell, position)
        if words and (body := shell.functions.get(words[0].text)):
            self._call(body, expanded, shell, position)
        return position

    def _assigned(self, assignment: tree.Assignment, shell: ShellState, position: Position) -> tuple[Value, ...]:
        first = assignment.value.parts[0] if assignment.value.parts else None
        is_array = isinstance(first, tree.Array)
        words = first.elements if isinstance(first, tree.Array) else [assignment.value]
        values = tuple(self._values(words, shell, position, whole=not is_array))
        if assignment.subscript:
            self._substitute([assignment.subscript], shell, position)
            return (unknown(assignment.value.source),)
        return values

    def _appended(
        self, name: str, values: tuple[Value, ...], shell: ShellState, *, is_array: bool
    ) -> tuple[Value, ...]:
        earlier = shell.values_of(name)
        if earlier is None:
            earlier = (unknown(f"${name}"),)
        appended = earlier + values if is_array else (joined(earlier[:1] + values, ""),)
        self._budget.spend(characters=len(appended) if is_array else len(appended[0].text))
        return appended

    def _redirections(
        self,
        redirections: tuple[tree.Redirection, ...],
        words: tuple[tree.Word, ...],
        shell: ShellState,
        position: Position,
    ) -> _Redirections:
        accesses: list[Access] = []
        for redirection in redirections:
            operator = redirection.operator
            is_text = operator.startswith("<<")
            word = redirection.heredoc.body if redirection.heredoc else redirection.target
            targets = self._values([word], shell, position, whole=is_text)
            for target in targets if operator.startswith("<") else ():
                position = _with_input(position, target, is_text=is_text)
            for zsh_target in zsh_targets(redirection, words):
                targets += expand(zsh_target, shell, self._budget)  # its substitutions have been read already
            for target in () if shell.is_remote else targets:
                self._budget.spend(characters=len(shell.cwd))
                accesses += redirected_accesses(operator, target, shell.cwd)
        return _Redirections(tuple(accesses), position)

    def _values(
        self, words: Iterable[tree.Word], shell: ShellState, position: Position, *, whole: bool = False
    ) -> list[Value]:
        """Read the commands inside some words, and then expand the words."""
        values = []
        for word in words:
            if (text := plain_text(word)) is not None:
                self._budget.spend(words=1, characters=len(text))
                values.append(Value(text, text))
                continue
            output: list[Value] = []
            feeders = self._substitute([word], shell, position, output)
            expanded = [expand_whole(word, shell, self._budget)] if whole else expand(word, shell, self._budget)
            if feeders:
                is_alone = sum(not isinstance(part, tree.Text) or bool(part.text) for part in word.parts) == 1
                printed = joined(output, "").marked if output and is_alone else None
                expanded = [value._replace(feeders=(*value.feeders, *feeders), printed=printed) for value in expanded]
            values += expanded
        return values

    def _substitute(
        self, words: Iterable[tree.Word], shell: ShellState, position: Position, output: list[Value] | None = None
    ) -> tuple[range, ...]:
        """Read the commands inside some words, and give the indexes of their Operations."""
        start = len(self.commands.operations)
        for word in words:
            self._budget.spend(words=1)
            for substitution in substitutions(word):
                if isinstance(substitution, tree.ProcessSubstitution) and substitution.operator == ">":
                    self._consumers.append(substitution.body)
                else:
                    inner = shell.subshell()
                    inner.exits_on_error = False  # bash does not pass `set -e` on to a substitution
                    self._nested(substitution.body, inner, position._replace(output=output))
        return self._since(start)
