"""A parser for bash, which runs nothing and loses no command.

`scanner` finds tokens, `words` reads quoting and expansions, `simple` reads simple commands, and `grammar` the rest.
Each has one class, which extends the one before it. What they cannot parse goes to `recovery`.
"""

from hookit_actors._operations.bash.braces import expand_braces
from hookit_actors._operations.bash.grammar import parse
from hookit_actors._operations.bash.limits import MAX_COMMANDS, MAX_DEPTH, ScriptTooComplex
from hookit_actors._operations.bash.walk import nodes, simple_commands, substitutions

__all__ = [
    "MAX_COMMANDS",
    "MAX_DEPTH",
    "ScriptTooComplex",
    "expand_braces",
    "nodes",
    "parse",
    "simple_commands",
    "substitutions",
]
