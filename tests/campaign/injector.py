"""Makes one planned fault happen, in whichever process it is meant for.

Every process of a campaign imports this, the agents' client too, so it keeps to the lightest of the standard library.
"""

import _signal
import builtins
import errno
import io
import os
import sys
import time

from tests.campaign.board import Board

EXCEPTIONS = (RuntimeError, MemoryError, SystemExit, KeyboardInterrupt)
VARIANTS = 12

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
    "scandir": ["no-descriptors", "disk-error"],
    "stat": ["disk-error"],
    "lstat": ["disk-error"],
    "readlink": ["disk-error"],
    "chdir": ["disk-error"],
    "mkdir": ["full-disk"],
    "rename": ["full-disk", "disk-error"],
    "replace": ["full-disk", "disk-error"],
    "symlink": ["full-disk"],
    "unlink": ["disk-error"],
    "rmdir": ["disk-error"],
    "fchmod": ["disk-error"],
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
    "query": ["disk-error"],
    "change": ["full-disk", "disk-error"],
    "program": ["no-processes"],
    "git": ["git-killed"],
    "thread": ["no-threads"],
    "codec": ["no-memory"],
    "step": ["exception"],
    "stage": ["exception", "abort"],
    "decide": ["exception", "hang"],
    "shell": ["kill", "hang", "no-processes"],
}
SQL_CALLS = ("query", "change")


class Injector:
    """Wraps calls in this process. Only those can fail that the product makes, in a file whose path has `within`."""

    def __init__(self, board_path, process, within=""):
        self.board = Board(board_path)
        self.process = process
        self.actions = {"kill": _kill_self, "hang": _stop_self}
        self._within = within
        self._open = os.open
        self._write = os.write

    def wrap(self, owner, name, call, site=None):
        """`call` is a key of KINDS_BY_CALL, or a function of the arguments that gives one."""
        original = getattr(owner, name)

        def wrapper(*arguments, **options):
            if self.board.mode:
                called = call if isinstance(call, str) else call(*arguments, **options)
                if fault := self.due(called, site):
                    arguments = self.fire(fault, called, arguments)
            return original(*arguments, **options)

        setattr(owner, name, wrapper)

    def due(self, call, site):
        """The Fault, if this is its moment."""
        board = self.board
        if board.mode == board.SURVEYING:
            self._note(call, site or self._product_caller())
            return None
        serial, fault = board.plan()
        if fault.process != self.process:
            return None
        if board.has_fired(serial):
            is_lasting = fault.kind in _SHORTAGES and fault.variant % 2 and fault.call != "stage"
            return fault if is_lasting and fault.kind in KINDS_BY_CALL[call] and self._product_caller() else None
        if fault.call != call or fault.site != (site or self._product_caller()):
            return None
        return fault if board.count_passing() == fault.nth else None

    def fire(self, fault, call, arguments):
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
        if fault.kind == "interrupt":
            raise KeyboardInterrupt
        if fault.kind in _ERROR_NUMBERS and call in SQL_CALLS:
            raise _sqlite_error(fault.kind)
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

    def _product_caller(self):
        """Such as "shells.Shells.start_fresh". None if the product did not make this call."""
        frame = sys._getframe(3)
        for _ in range(_MAX_FRAMES):
            if frame is None or frame.f_code.co_filename.startswith("<frozen importlib"):
                return None
            path = frame.f_code.co_filename
            if "/hookit_actors/" in path and not path.endswith("/stock/_disk.py"):  # Its callers are the Points.
                module = path.rpartition("/")[2].removesuffix(".py")
                return f"{module}.{frame.f_code.co_qualname}" if self._within in path else None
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
    _signal.raise_signal(_signal.SIGSTOP)  # To this thread, which would run on for a moment if another took it.


def _sqlite_error(kind):
    import sqlite3

    error = sqlite3.OperationalError("injected")
    error.sqlite_errorname = "SQLITE_FULL" if kind == "full-disk" else "SQLITE_IOERR"
    error.sqlite_errorcode = getattr(sqlite3, error.sqlite_errorname)
    return error


def sleep_to_the_deadline(*_):
    """The client's hang. Its alarm, if it has set one, rings at once and not in an hour."""
    if _signal.alarm(0):
        _signal.setitimer(_signal.ITIMER_REAL, 0.01)
    time.sleep(3600)
