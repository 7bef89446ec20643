"""What an agent does, or shows to its model, with no Event for it."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.tools import Part

_PRINTS_TO_A_FILE = re.compile(r"\s*exec +>>? *(?!/dev/|/proc/)[\w./~-]+ +2>&1 *[;\n]")
_IN_A_FILE = "Start the command with `exec >/tmp/NAME.log 2>&1;`, and read that file when you want its output."


class BlindSpot(NamedTuple):
    """What no Event will tell about one tool call."""

    calls: Sequence[Part] = ()
    """What the call also does. Hooks judge each as a call of its own."""

    unseen_tools: Iterable[str] = ()
    """The tools whose output would reach the model unjudged. The rest counts only if a Hook guards their results."""

    advice: str = ""
    """How the model gets the same done in our sight. The call is refused with it."""

    safer_arguments: Json | None = None
    """Arguments that bring the output into our sight. The call runs with them, and is not refused."""


class UnseenResult(NamedTuple):
    part: Part
    text: str

    lasts: bool = False
    """Whether it stays in the conversation even if this prompt is refused."""


class SideChannel:
    """Follows one session's results, to know what more the agent is about to show. Most agents show nothing more."""

    def note_result(self, payload: Json, parts: Sequence[Part]) -> None:
        pass

    def take_results(self, payload: Json) -> list[UnseenResult]:
        """At a prompt or the end of a turn, return what the model would read next. Each is returned once."""
        return []


def prints_to_a_file(command: str) -> bool:
    return _PRINTS_TO_A_FILE.match(command) is not None


def background_output(command: str) -> BlindSpot:
    """For a background command, where the agent hands the model its output."""
    return BlindSpot() if prints_to_a_file(command) else BlindSpot(unseen_tools=["bash"], advice=_IN_A_FILE)


def reads_of(names: Iterable[str], folder: str, environment: Mapping[str, str]) -> Iterator[Part]:
    """Yield a read for each file among the names that a prompt mentions with `@`."""
    for name in dict.fromkeys(names):
        path = os.path.join(folder, re.sub(r"^~(?=/)", lambda _: environment.get("HOME", "~"), name))
        if os.path.isfile(path):
            yield Part("read", {"path": path})
