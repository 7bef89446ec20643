"""The child process that makes searches which could run away. The kernel ends it when its time is up."""

import contextlib
import marshal
import os
import resource
import signal

from hookit_actors._pattern.pattern import compile_pattern

HEADER = 4  # as in `channel`, whose imports would add half to the time that a restart takes
_MAX_MEMORY = 2**30


def main() -> None:
    with contextlib.suppress(ValueError, OSError):  # there is a lower limit already, or the system has none
        resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    with open(0, "rb") as requests:
        while header := requests.read(HEADER):
            searches, clock, seconds, niceness = marshal.loads(requests.read(int.from_bytes(header)))
            os.nice(max(0, niceness - os.nice(0)))
            signal.setitimer(clock, seconds)
            found = all(any(compile_pattern(each).search(text) for each in sources) for sources, text in searches)
            signal.setitimer(clock, 0)
            reply = marshal.dumps(found)
            os.write(0, len(reply).to_bytes(HEADER) + reply)
