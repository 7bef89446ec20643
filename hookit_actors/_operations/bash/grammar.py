"""Commands: lists, pipelines, compound commands and simple ones."""

import re

from hookit_actors._operations.bash.heredocs import PendingHeredoc, read_heredoc
from hookit_actors._operations.bash.limits import ParseBudget, ScriptTooComplex
from hookit_actors._operations.bash.recovery import split_broken
from hookit_actors._operations.bash.scanner import CONTINUATION, END, OPERATORS, BashSyntaxError
from hookit_actors._operations.bash.simple import SimpleCommandParser
from hookit_actors._operations.bash.tree import (
    AndOr,
    Branch,
    Case,
    CaseArm,
    Command,
    Expression,
    For,
    Function,
    Group,
    If,
    Pipeline,
    Redirected,
    Redirection,
    Script,
    Subshell,
    Text,
    While,
    Word,
)
from hookit_actors._operations.bash.words import Quoting

_COMPOUND_STARTS = frozenset({"(", "{", "[[", "if", "while", "until", "for", "select", "case"})
_ARM_ENDS = frozenset({";;", ";&", ";;&"})
_LIST_ENDS = _ARM_ENDS | {END, ")", "}", "then", "elif", "else", "fi", "do", "done", "esac"}
_NEVER_PROGRAMS = _LIST_ENDS | {"!", "in", "]]"}

_UNARY_TESTS = frozenset(f"-{letter}" for letter in "abcdefghknoprstuvwxzGLNORS")
_BINARY_TESTS = frozenset(
    {"=", "==", "!=", "=~", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"}
)

_CLOSING_PARENTHESIS = re.compile(r"(?:[ \t]|\\\n)*+\)")


def parse(script: str, depth: int = 0) -> Script:
    """The commands of a script. A syntax error is no failure: it gives commands that are marked `broken`.

    `depth` is how deeply the script itself is nested, as that of `sh -c` is. Raises ScriptTooComplex past a limit.
    """
    text = script.replace("\0", "")  # Bash skips them when it reads a script.
    try:
        return Parser(text, ParseBudget(len(text), depth)).script()
    except RecursionError:
        # The limit on nesting fits Python's own, unless the caller has used up much of that.
        raise ScriptTooComplex("the script is nested too deep for the stack that is left") from None


class Parser(SimpleCommandParser):
    """Reads a script by recursive descent."""

    def __init__(self, text: str, budget: ParseBudget) -> None:
        super().__init__(text, budget)
        # What closes the innermost substitution, or "" outside any.
        self._substitution_closer = ""
        # After a syntax error the rest of the text is used up, so the constructs around it close without their ends.
        self._is_broken = False

    def script(self) -> Script:
        commands = self._list()
        if self.peek() == END:
            return commands
        return commands + self._split_rest()

    def substitution_body(self, closer: str) -> Script:
        outer_closer = self._substitution_closer
        outer_heredocs = self.pending_heredocs
        self._substitution_closer = closer
        self.pending_heredocs = []
        try:
            self._skip_newlines()
            is_timed = self.peek() == "time"
            start = self.position
            body = self._list()
            # Bash 5.2 knows no keyword after `$(time`, so a pattern's `)` may end the substitution.
            if is_timed and "esac" in self.since(start).replace(CONTINUATION, ""):
                raise BashSyntaxError
            # Versions of bash disagree on whether the lines after `$(cat <<EOF)` are text or commands.
            if self.pending_heredocs or not self.accept_character(closer):
                raise BashSyntaxError
            return body
        finally:
            self._substitution_closer = outer_closer
            self.pending_heredocs = outer_heredocs

    def _skip_newlines(self) -> None:
        """Moves past newlines, and past the heredocs that start after them."""
        while self.accept("\n"):
            for pending in self.pending_heredocs:
                pending.heredoc.body = self._heredoc_body(pending)
            self.pending_heredocs.clear()

    def _heredoc_body(self, pending: PendingHeredoc) -> Word:
        found = read_heredoc(pending, self.text, self.position, in_substitution=self._substitution_closer == ")")
        if found.ends_within_line and pending is not self.pending_heredocs[-1]:
            raise BashSyntaxError  # Bash runs the rest of that line, but reads the next heredoc first.
        self.position = found.end
        if pending.is_quoted:
            return Word((Text(found.text, True),), found.text)
        return Word(tuple(self.parser_of(found.text).heredoc_parts()), found.text)

    def _split_rest(self) -> Script:
        rest = self.text[self.position :]
        self.position = len(self.text)
        self._is_broken = True
        return split_broken(rest, self.budget)

    def _expect(self, token: str) -> None:
        if not self.accept(token) and not self._is_broken:
            raise BashSyntaxError

    # Lists and pipelines

    def _list(self) -> Script:
        """Reads commands up to a token that cannot start one."""
        commands: list[Command] = []
        while True:
            self._skip_newlines()
            if self.peek() in _LIST_ENDS or self.character() == self._substitution_closer:
                break
            command = self._and_or()
            separator = self.peek()
            commands.append(Subshell((command,)) if separator == "&" else command)
            if separator in (";", "&"):
                self.advance()
            elif separator != "\n":
                break
        return tuple(commands)

    def _body(self) -> Script:
        """Reads a list that may not be empty."""
        commands = self._list()
        if not commands and not self._is_broken:
            raise BashSyntaxError
        return commands

    def _and_or(self) -> Command:
        commands = [self._pipeline()]
        operators = []
        while (operator := self.peek()) in ("&&", "||"):
            self.advance()
            self._skip_newlines()
            operators.append(operator)
            commands.append(self._pipeline())
        return AndOr(tuple(commands), tuple(operators)) if operators else commands[0]

    def _pipeline(self) -> Command:
        has_prefix = False
        is_negated = False
        while (negates := self.accept("!")) or self._accept_time():
            has_prefix = True
            is_negated |= negates
        if has_prefix and self.peek() in (";", "\n", ")", END):
            return Group(())
        commands = [self._command()]
        while self.peek() in ("|", "|&"):
            self.advance()
            self._skip_newlines()
            commands.append(self._command())
        pipeline = Pipeline(tuple(commands)) if len(commands) > 1 else commands[0]
        return Group((pipeline,), negated=True) if is_negated else pipeline

    def _accept_time(self) -> bool:
        start = self.position
        if not self.accept("time"):
            return False
        self.accept("-p")
        if self.accept("--") or self.character() != "-":
            return True
        # Only the program `time` has other options. It is a wrapper like any other.
        self.position = start
        return False

    # Commands

    def _command(self) -> Command:
        """Reads one command. If it has a syntax error, gives it and all that follows as broken commands."""
        token = self.peek()
        start = self.position
        commands_before = self.budget.commands
        try:
            if token in _COMPOUND_STARTS:
                return self._compound_command()
            if token == "function":
                self.advance()
                return self._function(self.word())
            if token == "coproc":
                return self._coprocess()
            if token in _NEVER_PROGRAMS:
                raise BashSyntaxError
            command = self.simple_command()
            if self.peek() != "(":
                return command
            if len(command.words) != 1 or command.assignments or command.redirections:
                raise BashSyntaxError
            self.budget.commands = commands_before
            if not _CLOSING_PARENTHESIS.match(self.text, self.position + 1):
                raise BashSyntaxError
            return self._function(command.words[0])
        except BashSyntaxError:
            if self._substitution_closer:  # The error is that of the command whose word this is.
                raise
            self.position = start
            self.budget.commands = commands_before
            rest = self._split_rest()
            return rest[0] if len(rest) == 1 else Group(rest)

    def _function(self, name: Word) -> Function:
        """Reads from after the name. After the keyword `function`, a `(` may also open the body."""
        if self.peek() == "(" and (closing := _CLOSING_PARENTHESIS.match(self.text, self.position + 1)):
            self.position = closing.end()
        self._skip_newlines()
        return Function(name.literal or name.source, self._compound_command())

    def _coprocess(self) -> Subshell:
        self.advance()
        if self.peek() in _COMPOUND_STARTS:
            return Subshell((self._compound_command(),))
        command = self.simple_command(name_before=_COMPOUND_STARTS)
        if self.peek() in _COMPOUND_STARTS and len(command.words) == 1 and not command.assignments:
            return Subshell((Expression(command.words), self._compound_command()))
        return Subshell((command,))

    def _compound_command(self) -> Command:
        keyword = self.peek()
        self.advance()
        command: Command
        with self.budget:
            match keyword:
                case "(":
                    command = self._arithmetic_command() or Subshell(self._body_until(")"))
                case "{":
                    command = Group(self._body_until("}"))
                case "[[":
                    command = self._test()
                case "if":
                    command = self._if()
                case "while" | "until":
                    command = While(self._body_until("do"), self._body_until("done"))
                case "for" | "select":
                    command = self._for()
                case "case":
                    command = self._case()
                case _:
                    raise BashSyntaxError
        redirections = []
        while redirection := self.redirection():
            redirections.append(redirection)
            if redirection.target.source == "!" and self.peek() not in OPERATORS:  # zsh's `>! file`
                redirections.append(Redirection(redirection.operator, self.word()))
        return Redirected(command, tuple(redirections)) if redirections else command

    def _body_until(self, closer: str) -> Script:
        body = self._body()
        self._expect(closer)
        return body

    def _arithmetic_command(self) -> Expression | None:
        """Reads `(( … ))` from after its first parenthesis. If that is not what stands here, reads nothing."""
        start = self.position
        commands_before = self.budget.commands
        if not self.accept_character("("):
            return None
        expression = self.enclosed(")", Quoting.IMPLIED, is_arithmetic=True)
        if self.accept_character(")"):
            return Expression((expression,))
        self.budget.count_rereading(self.position - start)
        self.budget.commands = commands_before
        self.position = start
        return None

    def _if(self) -> If:
        branches = [Branch(self._body_until("then"), self._body())]
        while self.accept("elif"):
            branches.append(Branch(self._body_until("then"), self._body()))
        if self.accept("else"):
            branches.append(Branch((), self._body()))
        self._expect("fi")
        return If(tuple(branches))

    def _for(self) -> For | While:
        if self.accept("("):
            header = self._arithmetic_command()
            if header is None:
                raise BashSyntaxError
            return While((header,), self._loop_body())
        name = self.word()
        self._skip_newlines()
        if not self.accept("in"):
            return For(name.literal or name.source, None, self._loop_body())
        words = []
        while self.peek() not in OPERATORS:
            words.append(self.word())
        return For(name.literal or name.source, tuple(words), self._loop_body())

    def _loop_body(self) -> Script:
        self.accept(";")
        self._skip_newlines()
        if self.accept("{"):
            return self._body_until("}")
        self._expect("do")
        return self._body_until("done")

    def _case(self) -> Case:
        subject = self.word()
        self._skip_newlines()
        self._expect("in")
        self._skip_newlines()
        arms = []
        while self.peek() != "esac":
            self.accept("(")
            patterns = [self.word()]
            while self.accept("|"):
                patterns.append(self.word())
            self._expect(")")
            arms.append(CaseArm(tuple(patterns), self._list()))
            if self.peek() not in _ARM_ENDS:
                break
            self.advance()
            self._skip_newlines()
        self._expect("esac")
        return Case(subject, tuple(arms))

    def _test(self) -> Expression:
        """Reads from after `[[`. Its parentheses are only counted, since the tree keeps nothing but the words."""
        words: list[Word] = []
        open_parentheses = 0
        while True:
            self._skip_newlines()
            if self.accept("("):
                open_parentheses += 1
            elif not self.accept("!"):
                words += self._test_operands()
                self._skip_newlines()
                while open_parentheses and self.accept(")"):
                    open_parentheses -= 1
                    self._skip_newlines()
                if not self.accept("&&") and not self.accept("||"):
                    break
        if open_parentheses:
            raise BashSyntaxError
        self._expect("]]")
        return Expression(tuple(words))

    def _test_operands(self) -> list[Word]:
        """Reads `word`, `-f word` or `word = word`."""
        if self.peek() == "]]":
            raise BashSyntaxError
        if self.peek() in _UNARY_TESTS:
            self.advance()
            return [self.word()]
        left = self.word()
        operator = self.peek()
        if operator not in _BINARY_TESTS:
            return [left]
        self.advance()
        return [left, self.word(is_regex=operator == "=~")]
