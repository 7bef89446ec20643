"""What all the processes of a campaign share: the planned Fault, and whether it has fired."""

import marshal
import mmap
from collections import namedtuple

Point = namedtuple("Point", "process call site")
Point.__doc__ = "A place where something can go wrong: a call that one of the product's functions makes."
Fault = namedtuple("Fault", "process call site nth kind variant")
Fault.__doc__ = "What goes wrong at the nth passing of a Point. `variant` picks the exception, the size or the length."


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
