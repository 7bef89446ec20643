"""How large a script may be."""

MAX_DEPTH = 64
MAX_COMMANDS = 10_000


class ScriptTooComplex(Exception):
    """The script is past a limit, so nothing can be said of what it runs. The message names the limit."""
