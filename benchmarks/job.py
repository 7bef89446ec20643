"""The description of one contender's work. It is sent to the contender's process as JSON."""

from collections.abc import Sequence
from typing import Any, NamedTuple

Json = dict[str, Any]


class Job(NamedTuple):
    contender: str
    """In `benchmarks/contenders`: a `module:function`, or a JavaScript file."""

    needs: Sequence[str] = ()
    """What must be installed, or the Job is left out."""

    last_release: bool = False
    """Whether it runs on the last release in place of this checkout."""

    gil: bool | None = None
    """True or False runs it on a free-threaded Python, with its GIL on or off."""

    hooks: Sequence[Json] = ()

    default_hooks: bool = False
    """Whether the four starter Presets are in force."""

    starter_hooks: Sequence[str] = ()
    """Or only these starter Hooks are."""

    result_bytes: int | None = None
    """For a hook command, the size of a result that it judges in place of the call."""

    inputs: Sequence[Json] = ({"command": "git status --short && ls -la src"},)
    """The inputs of the bash calls, which are taken in turn. They are never run."""

    tiny_inputs: Sequence[Json] = ()
    """In their place in a tiny run, where even one of them takes long."""

    forbidden: Json | None = None
    """An input that must be refused before the timing starts, to show that the contender is on guard."""

    passes: bool = True
    """What every timed Event must come to, or the run is void."""

    arguments: Sequence[str] = ()
    """For a contender that starts Python."""

    sessions: int = 1

    events: int = 20
    """For each session, in each round."""

    pause: float = 0.0
    """Seconds before each of a session's Events."""

    stuck_sessions: int = 0
    """Other sessions, whose Hook sleeps throughout."""

    busy_thread: bool = False
    """Whether the host has a CPU-bound thread."""

    rate: int = 0
    """Events a second, for the open loop."""

    rounds: int = 7
    warm_up: bool = True
    tiny: bool = False
