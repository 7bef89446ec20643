"""What the tests of HookActors and Observers share."""

import threading

from hookit_actors import Observer


class Gated(Observer):
    capacity = 3

    def __init__(self, when_full="drop"):
        self.when_full, self.gate, self.records = when_full, threading.Event(), []

    def observe(self, record):
        self.gate.wait()
        self.records.append(record)
        raise SystemExit  # and it still gets the next
