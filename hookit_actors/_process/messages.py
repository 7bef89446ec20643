"""What the host and a spawner say to each other. A slot is the number by which both know a running Batch."""

import marshal
import struct
from typing import Literal, NamedTuple, get_args

from hookit_actors._process.fairness import Lane

Environment = dict[bytes, bytes]
CHUNK_BYTES = 64 * 1024  # Stdin and stdout travel in chunks, so that other sessions' messages fit in between.


class SlotRow(NamedTuple):
    """One row of the file that a spawner keeps, and that the host reads if the spawner dies."""

    process_group: int  # to kill, or 0
    started_count: int  # how many of the Batch's commands may have started
    recorded_at: float  # since the epoch. A process that is younger has only inherited the group's number.


SLOT_ROW = struct.Struct("IId")


class Command(NamedTuple):
    """One run of `/bin/sh -c`."""

    text: bytes
    env: Environment  # on top of its Batch's
    timeout: float
    has_stdin: bool = False
    output_limit: int = 0  # bytes to keep of the end of stdout and stderr together
    stdout_limit: int = 0  # bytes to keep of the start of stdout alone
    arguments: tuple[bytes, ...] = ()  # its "$@"
    output_is_stderr: bool = False  # if so, stdout is kept out of the output
    is_precondition: bool = False  # if so, an exit that is no real answer is not reported as an exit


class Report(NamedTuple):
    """How one command ended. A command that is "withdrawn" was aborted before it started."""

    kind: Literal["exit", "signal", "timeout", "aborted", "withdrawn", "not-started"]
    number: int = 0  # the exit code or the signal
    reason: str = ""  # why it did not start
    seconds: float = 0.0
    output: bytes = b""
    output_is_cut: bool = False
    stdout_is_cut: bool = False


# From the host.


class Configure(NamedTuple):
    """The first message, with the environment that every command starts from."""

    ambient: Environment


class RunBatch(NamedTuple):
    """Run these commands in order."""

    slot: int
    lane: Lane
    cwd: bytes
    env: Environment
    prefix: tuple[bytes, ...]
    commands: list[Command]


class AbortBatch(NamedTuple):
    """Stop the current command, and start no more."""

    slot: int


class StdinChunk(NamedTuple):
    """The answer to StdinWanted. It is empty at the end."""

    slot: int
    data: bytes


class StdoutWanted(NamedTuple):
    """The last StdoutChunk has arrived, so the next may be sent."""

    slot: int


# From the spawner.


class Ready(NamedTuple):
    """The answer to Configure."""


class StdinWanted(NamedTuple):
    """The command has taken all of its stdin so far."""

    slot: int


class StdoutChunk(NamedTuple):
    """The next part of what the command at this position in the Batch wrote."""

    slot: int
    position: int
    data: bytes


class BatchEnded(NamedTuple):
    """The slot is free. Commands without a Report have not started."""

    slot: int
    reports: list[Report]


Message = Configure | RunBatch | AbortBatch | StdinChunk | StdoutWanted | Ready | StdinWanted | StdoutChunk | BatchEnded
_TYPES = {each.__name__: each for each in get_args(Message)}


def encode(message: Message) -> bytes:
    """`marshal` is several times as fast as `pickle` here, but takes only plain tuples."""
    if type(message) is RunBatch:
        slot, lane, cwd, env, prefix, commands = message
        return marshal.dumps(("RunBatch", (slot, tuple(lane), cwd, env, prefix, list(map(tuple, commands)))))
    if type(message) is BatchEnded:
        return marshal.dumps(("BatchEnded", (message.slot, list(map(tuple, message.reports)))))
    return marshal.dumps((type(message).__name__, tuple(message)))


def decode(data: bytearray) -> Message:
    name, fields = marshal.loads(data)
    if name == "RunBatch":
        slot, lane, cwd, env, prefix, commands = fields
        return RunBatch(slot, Lane(*lane), cwd, env, prefix, [Command(*each) for each in commands])
    if name == "BatchEnded":
        slot, reports = fields
        return BatchEnded(slot, [Report(*each) for each in reports])
    message: Message = _TYPES[name](*fields)
    return message
