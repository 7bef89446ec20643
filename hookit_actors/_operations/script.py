"""Walking a script's syntax tree in the order that bash would run it."""

from collections.abc import Iterable
from typing import NamedTuple

from hookit_actors._operations.bash import parse, substitutions, tree
from hookit_actors._operations.budget import ReadingBudget
from hookit_actors._operations.builtins import DECLARATIONS
from hookit_actors._operations.changes import with_order_considered
from hookit_actors._operations.commands import CommandReader, ExpandedCommand, Position
from hookit_actors._operations.expansion import expand, expand_whole, plain_text
from hookit_actors._operations.operation import Access, Operation, Surroundings
from hookit_actors._operations.paths import access_to, is_stream
from hookit_actors._operations.shell import Shell, Value, joined, literal, unknown


class _Redirections(NamedTuple):
    """What a command's redirections do to paths, and where they leave the command."""

    accesses: tuple[Access, ...]
    position: Position


def read_scripts(scripts: list[str], surroundings: Surroundings, budget: ReadingBudget) -> list[Operation]:
    """The Operations of some scripts, each of which has a shell of its own."""
    reader = _ScriptReader(surroundings, budget)
    for script in scripts:
        reader.read_text(script, Shell.started_in(surroundings), Position())
        reader.commands.read_traps_at_exit()
    return with_order_considered(reader.commands.operations)


def _is_literal(word: tree.Word) -> bool:
    return all(isinstance(part, tree.Text) for part in word.parts)


def _has_literal_targets(redirections: tuple[tree.Redirection, ...]) -> bool:
    return all(_is_literal(each.target) for each in redirections if ">" in each.operator)


def _with_input(position: Position, source: Value, *, is_text: bool) -> Position:
    stdin = position.stdin
    if source.printed is not None:
        stdin = literal(source.printed)
    elif is_text:
        stdin = source
    return position._replace(stdin=stdin, feeders=(*position.feeders, *source.feeders))


class _ScriptReader:
    def __init__(self, surroundings: Surroundings, budget: ReadingBudget) -> None:
        self.commands = CommandReader(surroundings, budget, self.read_text)
        self._budget = budget
        self._subshell = self.commands.subshell
        self._called: set[str] = set()  # the functions whose bodies are being read
        self._consumers: list[tree.Script] = []  # the bodies of `>(…)`, which are read after their command

    def read_text(self, script: str, shell: Shell, position: Position) -> None:
        self._budget.spend(characters=len(script))
        for command in parse(script, depth=position.depth):
            self._command(command, shell, position)

    def _nested(self, script: tree.Script, shell: Shell, position: Position) -> None:
        position = position.deeper()
        for command in script:
            self._command(command, shell, position)

    def _since(self, start: int) -> tuple[range, ...]:
        """The Operations that were read from this index on."""
        end = len(self.commands.operations)
        return (range(start, end),) if end > start else ()

    def _command(self, command: tree.Command, shell: Shell, position: Position) -> None:
        self._budget.spend(words=1)
        start = len(self.commands.operations)
        waiting = len(self._consumers)
        match command:
            case tree.SimpleCommand():
                position = self._simple(command, shell, position)
            case tree.Pipeline():
                self._pipeline(command, shell, position)
            case tree.AndOr():
                self._and_or(command, shell, position)
            case tree.Subshell():
                self._nested(command.body, self._subshell(shell), position)
            case tree.Group():
                self._nested(command.body, shell, position)
            case tree.If():
                for branch in command.branches:
                    self._nested(branch.condition, shell, position)
                self._branches([branch.body for branch in command.branches], shell, position)
            case tree.Case():
                patterns = [pattern for arm in command.arms for pattern in arm.patterns]
                self._substitute([command.subject, *patterns], shell, position)
                self._branches([arm.body for arm in command.arms], shell, position)
            case tree.While():
                self._nested(command.condition, shell, position)
                self._branches([command.body], shell, position)
            case tree.For():
                self._for(command, shell, position)
            case tree.Function():
                self._define(command, shell, position)
            case tree.Expression():
                self._substitute(command.words, shell, position)
            case tree.Redirected():
                accesses, position = self._redirections(command.redirections, shell, position)
                if accesses:
                    is_literal = _has_literal_targets(command.redirections)
                    self.commands.read(ExpandedCommand([], accesses, has_literal_targets=is_literal), shell, position)
                self._command(command.command, shell, position)
        while len(self._consumers) > waiting:
            fed = position._replace(feeders=(*position.feeders, *self._since(start)))
            self._nested(self._consumers.pop(), self._subshell(shell), fed)

    def _pipeline(self, pipeline: tree.Pipeline, shell: Shell, position: Position) -> None:
        start = len(self.commands.operations)
        stdin = position.stdin
        for command in pipeline.commands:
            output = position.output if command is pipeline.commands[-1] else []
            feeders = (*position.feeders, *self._since(start))
            self._command(command, self._subshell(shell), Position(stdin, feeders, output, position.depth))
            stdin = joined(output, "") if output and output is not position.output else None

    def _and_or(self, chain: tree.AndOr, shell: Shell, position: Position) -> None:
        self._command(chain.commands[0], shell, position)
        before = self._subshell(shell)
        for operator, command in zip(chain.operators, chain.commands[1:], strict=True):
            if operator == "&&":
                self._command(command, shell, position)
            else:
                skipped = self._subshell(shell)
                self._command(command, shell, position)
                shell.merge(skipped)
        # `mkdir a && cd a` is taken to succeed, but `[ -n "$1" ] && target=$1` may well not.
        shell.merge_variables(before)

    def _branches(self, bodies: list[tree.Script], shell: Shell, position: Position) -> None:
        """Read bodies of which any one, or none, may run."""
        before = self._subshell(shell)
        for body in bodies:
            branch = self._subshell(before)
            self._nested(body, branch, position)
            shell.merge(branch)

    def _for(self, loop: tree.For, shell: Shell, position: Position) -> None:
        items = self._values(loop.words, shell, position) if loop.words else list(shell.variables.get("@", ()))
        for item in items or [unknown(f"${loop.name}")]:
            if self._budget.is_half_spent:
                # A long loop is ordinary, so the rest of its items count as one that is unknown.
                shell.forget(loop.name)
                self._nested(loop.body, shell, position)
                return
            shell.variables[loop.name] = (item,)
            self._nested(loop.body, shell, position)

    def _define(self, function: tree.Function, shell: Shell, position: Position) -> None:
        # The body counts even if no call is seen, since a later command in the same shell may make one.
        inner = self._subshell(shell)
        inner.variables.pop("@", None)
        self._command(function.body, inner, position)
        shell.functions[function.name] = function.body

    def _call(self, words: list[Value], shell: Shell, position: Position) -> None:
        name = words[0].text
        if name in self._called or self._budget.is_half_spent:
            return
        inner = self._subshell(shell)
        inner.variables["@"] = tuple(words[1:])
        self._called.add(name)
        self._nested((shell.functions[name],), inner, position)
        self._called.remove(name)
        inner.variables.pop("@", None)
        shell.merge(inner)

    def _simple(self, command: tree.SimpleCommand, shell: Shell, position: Position) -> Position:
        is_declaration = bool(command.words) and command.words[0].source in DECLARATIONS
        words = self._values(command.words, shell, position, whole=is_declaration)
        assignments = []
        for assignment in command.assignments:
            values = self._assigned(assignment, shell, position)
            assignments.append((assignment.name, joined(values, " ")))
            if not words:
                shell.variables[assignment.name] = values
        accesses: tuple[Access, ...] = ()
        if command.redirections:
            accesses, position = self._redirections(command.redirections, shell, position)
        if feeders := {feeder: None for word in words for feeder in word.feeders}:
            position = position._replace(feeders=(*position.feeders, *feeders))
        expanded = ExpandedCommand(
            words=words,
            redirected=accesses,
            assignments=tuple(assignments),
            broken=command.broken,
            has_literal_words=all(map(_is_literal, command.words)),
            has_literal_targets=_has_literal_targets(command.redirections),
        )
        self.commands.read(expanded, shell, position)
        if words and words[0].text in shell.functions:
            self._call(words, shell, position)
        return position

    def _assigned(self, assignment: tree.Assignment, shell: Shell, position: Position) -> tuple[Value, ...]:
        first = assignment.value.parts[0] if assignment.value.parts else None
        is_array = isinstance(first, tree.Array)
        words = first.elements if isinstance(first, tree.Array) else [assignment.value]
        values = tuple(self._values(words, shell, position, whole=not is_array))
        if assignment.subscript:
            self._substitute([assignment.subscript], shell, position)
            return (unknown(assignment.value.source),)
        if not assignment.appends:
            return values
        earlier = shell.variables.get(assignment.name, (unknown(f"${assignment.name}"),))
        self._budget.spend(words=len(earlier), characters=sum(len(value.text) for value in earlier))
        return (*earlier, *values) if is_array else (joined([*earlier[:1], *values], ""),)

    def _redirections(
        self, redirections: tuple[tree.Redirection, ...], shell: Shell, position: Position
    ) -> _Redirections:
        accesses = []
        for redirection in redirections:
            operator = redirection.operator
            is_text = operator.startswith("<<")
            word = redirection.heredoc.body if redirection.heredoc else redirection.target
            for target in self._values([word], shell, position, whole=is_text):
                if operator.startswith("<"):
                    position = _with_input(position, target, is_text=is_text)
                is_descriptor = operator.endswith("&") and target.marked.rstrip("-").strip("0123456789") == ""
                if is_text or is_descriptor or shell.is_remote:
                    continue
                self._budget.spend(characters=len(shell.cwd))
                if "<" in operator:
                    accesses.append(access_to("reads", target, shell.cwd))
                if ">" in operator:
                    accesses.append(access_to("writes", target, shell.cwd)._replace(keeps_content=">>" in operator))
        return _Redirections(tuple(access for access in accesses if not is_stream(access)), position)

    def _values(
        self, words: Iterable[tree.Word], shell: Shell, position: Position, *, whole: bool = False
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
        self, words: Iterable[tree.Word], shell: Shell, position: Position, output: list[Value] | None = None
    ) -> tuple[range, ...]:
        """Read the commands inside some words, and give the indexes of their Operations."""
        start = len(self.commands.operations)
        for word in words:
            self._budget.spend(words=1)
            for substitution in substitutions(word):
                if isinstance(substitution, tree.ProcessSubstitution) and substitution.operator == ">":
                    self._consumers.append(substitution.body)
                else:
                    self._nested(substitution.body, self._subshell(shell), position._replace(output=output))
        return self._since(start)
