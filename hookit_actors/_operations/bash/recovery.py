"""Text that is not bash, split so that it hides nothing.

Quotes, comments and heredocs protect nothing here, since after an error nobody can tell where they end.
"""

import re

from hookit_actors._operations.bash.limits import ParseBudget
from hookit_actors._operations.bash.scanner import CONTINUATION
from hookit_actors._operations.bash.tree import (
    Assignment,
    Command,
    Parameter,
    Part,
    Pipeline,
    Redirection,
    Script,
    SimpleCommand,
    Text,
    Word,
)

_TOKEN = re.compile(
    r"""
      (?P<redirection> (?P<descriptor>[0-9]*+) (?P<operator> &>>? | <<[<-]? | <[&>]? | >[>&|]? ) (?!\()
        (?: (?<=[>&]) [!|] )? )  # as in zsh's `>!` and `>>|`
    | (?P<separator> \|\| | [;&()`\n] | [$<>]\( | \$\{(?=[ \t\n|]) )
    | (?P<pipe> \|&?\s*+ )
    | (?P<word> (?: [^ \t\r\n;&|()<>`$]++ | \$(?!\(|\{[ \t\n|]) )++ )
    """,
    re.VERBOSE,
)
_QUOTES = re.compile(r"""\$?['"]|\\""")
_PARAMETER = re.compile(r"\$(?:\{[^${}]*+\}|\w++|[-@*#?$!])")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*+)(\+?)=(.*)")
_KEYWORDS = frozenset({"!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "coproc"})


def split_broken(text: str, budget: ParseBudget) -> Script:
    """Splits text at operators into broken commands, and those at blanks into words."""
    script: list[Command] = []
    pipeline: list[Command] = []
    tokens: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text.replace(CONTINUATION, "") + "\n;"):
        if token.lastgroup in ("word", "redirection"):
            tokens.append(token)
            continue
        if tokens and (command := _command(tokens)):
            budget.count_command()
            pipeline.append(command)
        tokens = []
        if pipeline and token.lastgroup == "separator":
            script.append(Pipeline(tuple(pipeline)) if len(pipeline) > 1 else pipeline[0])
            pipeline = []
    return tuple(script)


def _command(tokens: list[re.Match[str]]) -> SimpleCommand | None:
    assignments: list[Assignment] = []
    words: list[Word] = []
    redirections: list[Redirection] = []
    redirection = None
    for token in tokens:
        source = token[0]
        if token.lastgroup == "redirection":
            redirection = token
        elif redirection:
            # No heredoc is read, so what follows its operator is only a string.
            operator = "<<<" if redirection["operator"].startswith("<<") else redirection["operator"]
            redirections.append(Redirection(operator, _word(source), redirection["descriptor"]))
            redirection = None
        elif not words and (assignment := _ASSIGNMENT.fullmatch(source)):
            assignments.append(Assignment(assignment[1], _word(assignment[3]), appends=bool(assignment[2])))
        elif (word := _word(source)).parts and (words or source not in _KEYWORDS):
            words.append(word)
    if not (assignments or words or redirections):
        return None
    return SimpleCommand(tuple(assignments), tuple(words), tuple(redirections), broken=True)


def _word(source: str) -> Word:
    parts: list[Part] = []
    position = 0
    for parameter in _PARAMETER.finditer(source):
        parts += _text(source[position : parameter.start()])
        parts.append(Parameter(parameter[0][1:].strip("{}"), parameter[0], quoted=False))
        position = parameter.end()
    parts += _text(source[position:])
    return Word(tuple(parts), source)


def _text(source: str) -> list[Text]:
    text = _QUOTES.sub("", source)
    return [Text(text, quoted=False)] if text else []
