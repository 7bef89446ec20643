"""One part of a campaign: survey the Points, then inject seeded Faults until enough have fired."""

import collections
import random
import re
import resource
import zlib
from typing import NamedTuple

from tests.campaign.board import Fault
from tests.campaign.injector import KINDS_BY_CALL, VARIANTS
from tests.campaign.rig import Violation
from tests.campaign.scenarios import Scenario

_MAX_PASSINGS = 6
_SWEEP_ATTEMPTS = 3
# What it takes, in milliseconds, to replace a process or to notice that it hangs.
_RESTART = {"engine": 120, "spawner": 80, "worker": 120, "server": 600, "serve": 600, "checkpoint": 600}
_HANG = 1500


class Target(NamedTuple):
    """A Fault that a Scenario can meet."""

    scenario: Scenario
    situation: str
    fault: Fault

    @property
    def sort(self):
        return f"{self.fault.process} {self.fault.kind} {self.fault.call} {self.fault.site}"

    def __str__(self):
        return f"{self.scenario.name} {self.situation} {self.sort} #{self.fault.nth} v{self.fault.variant}"


def _kinds_at(point):
    kinds = KINDS_BY_CALL[point.call]
    if point.process == "engine":  # The host lives on, but may lose its helpers or reach its real limit.
        return [*kinds, "kill", "no-descriptors"] if point.call == "stage" else kinds
    if point.process in ("checkpoint", "undo") and "full-disk" in kinds:  # Their rigs have a disk that can really fill.
        kinds = [*kinds, "disk-fills"]
    if point.process == "undo":  # A person presses Ctrl-C, and nothing times it.
        return [*kinds, "kill", "interrupt"]
    return kinds if point.process == "hook" else [*kinds, "kill", "hang"]


def find_targets(rig, *, where, only):
    """Every Fault at every Point that a Scenario passes. The two patterns narrow them down."""
    targets = []
    for scenario in rig.scenarios:
        for situation in rig.situations:
            if not re.search(where, f"{scenario.name} {situation}"):
                continue
            rig.warm_up(scenario)
            for point, passings in sorted(rig.survey(scenario, situation).items()):
                for nth in range(1, min(passings, _MAX_PASSINGS) + 1):
                    faults = [Fault(*point, nth, kind, variant=0) for kind in _kinds_at(point)]
                    targets += [Target(scenario, situation, fault) for fault in faults]
    descriptions = {str(target): target for target in targets}
    return [target for text, target in descriptions.items() if re.search(only, text)]


def _milliseconds(rig, target):
    fault = target.fault
    cost = target.scenario.milliseconds + rig.situations[target.situation]
    ends_helper = fault.kind in ("no-memory", "broken-connection") and fault.process not in ("client", "server")
    if (
        fault.kind == "kill"
        or ends_helper
        or fault.call == "pwrite"
        or (fault.process, fault.call) == ("worker", "step")
    ):
        cost += _RESTART.get(fault.process, 0)
    waits = fault.call == "accept" or (fault.call == "codec" and fault.process in ("engine", "server", "serve"))
    if waits or (fault.kind == "hang" and fault.process != "client"):
        cost += _HANG
    return cost


class Part:
    def __init__(self, rig, seed, max_violations):
        self._max_violations = max_violations
        self._rig = rig
        self._random = random.Random(seed)
        self._round = {}  # Targets by serial number
        self.fired = collections.Counter()
        self.missed = 0
        self.violations = []

    def run(self, targets, faults, thrift):
        """A Target is drawn in inverse proportion to its cost, raised to the power of `thrift`."""
        weights = [_milliseconds(self._rig, target) ** -thrift for target in targets]
        while (wanted := faults - self.fired.total()) > 0 and len(self.violations) < self._max_violations:
            self._run_round(self._random.choices(targets, weights, k=min(wanted, self._rig.round_trials)))

    def sweep(self, targets, share, shares):
        """Every sort of Fault at every Point, however dear, in one Scenario that passes it. Or one share of those."""
        by_sort = collections.defaultdict(list)
        for target in targets:
            if zlib.crc32(target.sort.encode()) % shares == share % shares:
                by_sort[target.sort].append(target)
        for _ in range(_SWEEP_ATTEMPTS):
            left = [alike for sort, alike in by_sort.items() if not self.fired[sort]]
            self._run_round([self._draw(alike) for alike in left])

    def _draw(self, targets):
        weights = [1 / _milliseconds(self._rig, target) for target in targets]
        return self._random.choices(targets, weights)[0]

    def _run_round(self, targets):
        # Trials that begin afresh come last, so that one Engine or store meets many faults.
        for target in sorted(targets, key=lambda target: target.situation in ("cold", "new-store")):
            if len(self.violations) < self._max_violations:
                fault = target.fault._replace(variant=self._random.randrange(VARIANTS))
                self._try(target._replace(fault=fault))
        self._end_round()

    def summary(self):
        usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
        return {
            "fired": dict(self.fired),
            "missed": self.missed,
            "violations": self.violations,
            "cpuSeconds": sum(usage.ru_utime + usage.ru_stime for usage in usages),
        }

    def _try(self, target):
        rig = self._rig
        fault = target.fault
        try:
            rig.prepare(target.scenario, target.situation)
        except Violation as violation:
            self._blame_round(violation)
        try:
            reply = rig.attempt(target.scenario, target.situation, fault)
            if harm := target.scenario.harm(reply):
                self.violations.append(f"{harm}: {target}")
            rig.check_aftermath(target.scenario, reply)
        except Violation as violation:
            self.violations.append(f"{violation}: {target}")
            self._shut_down()
        self._round[rig.serial] = target
        if rig.has_fired():
            self.fired[target.sort] += 1
        else:
            self.missed += 1

    def _end_round(self):
        try:
            self._rig.check_recovery()
        except Violation as violation:
            self._blame_round(violation)
        self._shut_down()
        for serial in self._rig.repeated_commands():
            self.violations.append(f"a command ran twice: {self._round.get(serial)}")
        self._round.clear()

    def _shut_down(self):
        try:
            self._rig.shut_down()
        except Violation as violation:
            self._blame_round(violation)

    def _blame_round(self, violation):
        latest = next(reversed(self._round.values()), None)
        self.violations.append(f"{violation}: at or before {latest}")
