"""Makes one planned fault happen, in whichever process it is meant for.

Every process of a campaign imports this, the agents' client too, so it keeps to the lightest of the standard library.
"""

import _signal
import builtins
import errno
import io
import marshal
import mmap
import os
import sys
import time
from collections import namedtuple

Point = namedtuple("Point", "process call site")
Point.__doc__ = "A place where something can go wrong: a call that one of the product's functions makes."
Fault = namedtuple("Fault", "process call site nth kind variant")
Fault.__doc__ = "What goes wrong at the nth passing of a Point. `variant` picks the exception, the size or the length."

EXCEPTIONS = (RuntimeError, MemoryError, SystemExit, KeyboardInterrupt)
VARIANTS = 12
UNPRIVILEGED_USER = 54328

_ERROR_NUMBERS = {
    "no-descriptors": errno.EMFILE,
    "no-processes": errno.EAGAIN,
    "full-disk": errno.ENOSPC,
    "disk-error": errno.EIO,
    "broken-connection": errno.ECONNRESET,
}
_SHORTAGES = ("no-descriptors", "no-processes", "no-threads", "full-disk")
_MAX_FRAMES = 8

# What each call can meet, apart from its process being killed or hanging there.
_FILE_CALLS = {
    "pipe": ["no-descriptors"],
    "dup": ["no-descriptors"],
    "memfd_create": ["no-descriptors"],
    "open": ["no-descriptors", "disk-error"],
    "listdir": ["no-descriptors", "disk-error"],
    "stat": ["disk-error"],
    "lstat": ["disk-error"],
    "readlink": ["disk-error"],
    "chdir": ["disk-error"],
    "mkdir": ["full-disk"],
    "fsync": ["full-disk"],
    "pwrite": ["full-disk"],
    "read": ["short-read"],
    "write": ["short-write"],
    "posix_spawn": ["no-processes"],
    "waitpid": [],
    "_exit": [],
}
_SOCKET_CALLS = {
    "send": ["short-write", "broken-connection"],
    "sendall": ["broken-connection"],
    "recv": ["short-read", "broken-connection"],
    "connect": ["broken-connection"],
    "bind": ["full-disk"],
    "accept": ["no-descriptors"],
}
KINDS_BY_CALL = {
    **_FILE_CALLS,
    **_SOCKET_CALLS,
    "adopt": [],
    "create": ["no-descriptors", "full-disk"],
    "append": ["short-write", "full-disk"],
    "socketpair": ["no-descriptors"],
    "thread": ["no-threads"],
    "codec": ["no-memory"],
    "step": ["exception"],
    "stage": ["exception", "abort"],
    "decide": ["exception", "hang"],
    "shell": ["kill", "hang", "no-processes"],
}


class Board:
    """A small file that all the processes map. It holds the planned Fault, and whether it has fired."""

    IDLE, ARMED, SURVEYING = range(3)
    _MODE, _PASSINGS = 0, 1
    _FIRED = slice(8, 16)
    _FAULT_AT = 16
    SIZE = 512

    def __init__(self, path):
        self.path = path
        self.survey_path = path + ".survey"
        with open(path, "r+b") as file:
            self._memory = mmap.mmap(file.fileno(), self.SIZE)

    @property
    def mode(self):
        return self._memory[self._MODE]

    @mode.setter
    def mode(self, mode):
        self._memory[self._MODE] = mode

    def arm(self, serial, fault):
        data = marshal.dumps((serial, tuple(fault)))
        self._memory[self._FAULT_AT : self._FAULT_AT + len(data)] = data
        self._memory[self._PASSINGS] = 0
        self.mode = self.ARMED

    def plan(self):
        """The trial's serial number and its Fault."""
        serial, fields = marshal.loads(self._memory[self._FAULT_AT :])
        return serial, Fault(*fields)

    def count_passing(self):
        self._memory[self._PASSINGS] = min(self._memory[self._PASSINGS] + 1, 255)
        return self._memory[self._PASSINGS]

    def mark_fired(self, serial):
        self._memory[self._FIRED] = serial.to_bytes(8)

    def has_fired(self, serial):
        return self._memory[self._FIRED] == serial.to_bytes(8)


class Injector:
    """Wraps calls in this process. Only those that the product makes can fail."""

    def __init__(self, board_path, process):
        self.board = Board(board_path)
        self.process = process
        self.actions = {"kill": _kill_self, "hang": _stop_self, "abort": _abort}
        self._open = os.open
        self._write = os.write

    def wrap(self, owner, name, call, site=None):
        """`call` is a key of KINDS_BY_CALL, or a function of the arguments that gives one."""
        original = getattr(owner, name)

        def wrapper(*arguments, **options):
            if self.board.mode:
                called = call if isinstance(call, str) else call(*arguments, **options)
                if fault := self.due(called, site):
                    arguments = self.fire(fault, arguments)
            return original(*arguments, **options)

        setattr(owner, name, wrapper)

    def due(self, call, site):
        """The Fault, if this is its moment."""
        board = self.board
        if board.mode == board.SURVEYING:
            self._note(call, site or _product_caller())
            return None
        serial, fault = board.plan()
        if fault.process != self.process:
            return None
        if board.has_fired(serial):
            is_lasting = fault.kind in _SHORTAGES and fault.variant % 2 and fault.call != "stage"
            return fault if is_lasting and fault.kind in KINDS_BY_CALL[call] and _product_caller() else None
        if fault.call != call or fault.site != (site or _product_caller()):
            return None
        return fault if board.count_passing() == fault.nth else None

    def fire(self, fault, arguments):
        """Returns the arguments with which the call goes on, if it does."""
        if fault.kind in ("short-read", "short-write"):
            shortened = _shorten(arguments[1], fault.variant)
            if shortened is None:
                return arguments
            arguments = (arguments[0], shortened, *arguments[2:])
        serial, _ = self.board.plan()
        self.board.mark_fired(serial)
        if fault.kind == "exception":
            raise EXCEPTIONS[fault.variant % len(EXCEPTIONS)]("injected")
        if fault.kind == "no-memory":
            raise MemoryError("injected")
        if fault.kind == "no-threads":
            raise RuntimeError("can't start new thread")
        if fault.kind in _ERROR_NUMBERS and fault.call != "stage":
            raise OSError(_ERROR_NUMBERS[fault.kind], os.strerror(_ERROR_NUMBERS[fault.kind]))
        if action := self.actions.get(fault.kind):
            action(*arguments)
        return arguments

    def _note(self, call, site):
        if site:
            survey = self._open(self.board.survey_path, os.O_WRONLY | os.O_APPEND)
            self._write(survey, f"{self.process} {call} {site}\n".encode())
            os.close(survey)

    def wrap_files(self, module):
        """`module` is `os`, or `posix` for the client."""
        for name in _FILE_CALLS:
            self.wrap(module, name, {"open": _kind_of_open, "write": _kind_of_write}.get(name, name))
        self.wrap(builtins, "open", _kind_of_open)
        self.wrap(io, "open", _kind_of_open)

    def wrap_sockets(self, socket_class):
        for name in _SOCKET_CALLS:
            if hasattr(socket_class, name):
                self.wrap(socket_class, name, name)

    def wrap_engine(self):
        """The steps of an Evaluation, in a process that has an Engine. Its helpers get Injectors of their own."""
        import pickle
        import socket
        import threading

        from hookit_actors._actors import stage
        from hookit_actors._engine import local  # noqa: F401, which imports every Stage
        from hookit_actors._evaluation import changes, matching, outcome, state, verdict
        from hookit_actors._process import child, commands, messages, workers

        self.wrap_files(os)
        self.wrap_sockets(socket.socket)
        self.wrap(socket, "socketpair", "socketpair")
        self.wrap(threading.Thread, "start", "thread")
        for each in stage.Stage.__subclasses__():
            self.wrap(each, "handle", "stage", site=each.step.value)
        steps = {
            stage: ["next_step"],
            matching: ["apply_filter"],
            changes: ["make"],
            verdict: ["aggregate"],
            outcome: ["assemble"],
            state.Evaluation: ["with_result", "with_matches", "with_decided", "with_cleaned_text", "with_reactions"],
        }
        for owner, names in steps.items():
            for name in names:
                self.wrap(owner, name, "step", site=name)
        for owner, name in ((messages, "encode"), (messages, "decode"), (pickle, "dumps"), (pickle, "loads")):
            self.wrap(owner, name, "codec")

        start, _, last_line = child._BOOT.rstrip().rpartition("\n")
        install = (
            f"sys.path.append({os.path.dirname(__file__)!r}); import injector; injector.in_helper({self.board.path!r})"
        )
        child._BOOT = f"{start}\n{install}\n{last_line}\n"
        # A hang would otherwise take up to 40 s to be noticed.
        commands._SPAWNER_TIMEOUT_SECONDS = 1.0
        workers._PREPARE_SECONDS = 3.0
        workers._TRANSFER_SECONDS = 1.0


def in_helper(board_path):
    """Called in a spawner or a worker, just before its `main`."""
    is_spawner = sys.argv[1] == "spawner"
    injector = Injector(board_path, "spawner" if is_spawner else "worker")
    injector.wrap_files(os)
    if is_spawner:
        import socket

        from hookit_actors._process import messages, spawner  # noqa: F401, while its files can be read

        injector.wrap_sockets(socket.socket)
        injector.wrap(messages, "encode", "codec")
        injector.wrap(messages, "decode", "codec")
        if os.getuid() == 0:  # Root is exempt from the limit on processes, which some commands are to meet.
            os.setuid(UNPRIVILEGED_USER)
    else:
        import pickle

        from hookit_actors._process import worker_process

        injector.wrap(pickle, "dumps", "codec")
        injector.wrap(pickle, "loads", "codec")
        for name in ("_send", "_set_limit"):
            injector.wrap(worker_process, name, "step", site=name)


def _product_caller():
    """Such as "shells.Shells.start_fresh". None if the product did not make this call."""
    frame = sys._getframe(3)
    for _ in range(_MAX_FRAMES):
        if frame is None or frame.f_code.co_filename.startswith("<frozen importlib"):
            return None
        path = frame.f_code.co_filename
        if "/hookit_actors/" in path:
            return f"{path.rpartition('/')[2].removesuffix('.py')}.{frame.f_code.co_qualname}"
        frame = frame.f_back
    return None


def _kind_of_open(path, mode="r", *more, **options):
    if isinstance(path, int):
        return "adopt"
    creates = mode & os.O_CREAT if isinstance(mode, int) else mode[0] in "wax"
    return "create" if creates else "open"


def _kind_of_write(descriptor, _):
    is_file = os.fstat(descriptor).st_mode & 0o170000 == 0o100000
    return "append" if is_file else "write"


def _shorten(wanted, variant):
    """A smaller size to read, or a part of the data to write. None if there is no smaller."""
    if isinstance(wanted, int):
        return (1, 3, 7)[variant % 3]
    size = (1, len(wanted) // 2, len(wanted) - 1)[variant % 3]
    return wanted[:size] if len(wanted) > 1 else None


def _kill_self(*_):
    os.kill(os.getpid(), _signal.SIGKILL)


def _stop_self(*_):
    os.kill(os.getpid(), _signal.SIGSTOP)


def _abort(stage, _, pending):
    pending.abort(stage.pipeline.runner.loop)


def sleep_to_the_deadline(*_):
    """The client's hang. Its alarm, if it has set one, rings at once and not in an hour."""
    if _signal.alarm(0):
        _signal.setitimer(_signal.ITIMER_REAL, 0.01)
    time.sleep(3600)
