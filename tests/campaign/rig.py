"""What the rigs share: a folder, the Board, commands' faults, and the checks that end a round."""

import collections
import contextlib
import ctypes
import itertools
import os
import select
import signal
import time
from pathlib import Path

import psutil

from tests.campaign import scenarios
from tests.campaign.board import Board, Point

LAUNCH = Path(__file__).with_name("launch.py")
PATIENCE = float(os.environ.get("CAMPAIGN_PATIENCE", 30))  # seconds, for an answer or for a leak to clear
_PR_SET_CHILD_SUBREAPER = 36
_SPAWNER_DESCRIPTORS = 10
_WORDS_OF_A_FAULT = ("could not", "internal", "lost")
_COMMAND_FAULTS = {"kill": "kill -9 $$", "hang": "sleep 600", "no-processes": "ulimit -p 1 || ulimit -u 1"}


class Violation(Exception):
    """The product has broken a promise."""


def adopt_orphans():
    """Whatever outlives its parent then stays a descendant of this process, where a leak can be seen."""
    assert ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0


def settle(find_problem):
    """Wait until there is no problem."""
    deadline = time.monotonic() + PATIENCE
    delay = 0.0005
    while problem := find_problem():
        if time.monotonic() > deadline:
            raise Violation(problem)
        time.sleep(delay)
        delay = min(2 * delay, 0.2)


def run_in_fork(work):
    """Its exit code, which is 1 if it raises. This process must have no threads."""
    child = os.fork()
    if not child:
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    with open(os.pidfd_open(child)) as ending:
        if not select.select([ending], [], [], PATIENCE)[0]:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            raise Violation("not answered once: no answer came")
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def descendants():
    """The command line of each living one, by its process."""
    found = {}
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE:
                found[process] = process.cmdline()
    return found


def end_descendants():
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            process.kill()
    psutil.wait_procs(psutil.Process().children(), timeout=PATIENCE)


def leak_in_helpers():
    """An idle spawner has only its spare shells, and two pipes for each. One that hangs may be starting another."""
    for process, command in descendants().items():
        with contextlib.suppress(psutil.Error):
            if command[:1] == ["sleep"]:
                return "a leak: a command is still running"
            if "spawner" not in command:
                continue
            spares = len(process.children())
            is_starting_one = process.status() == psutil.STATUS_STOPPED
            if process.num_fds() > _SPAWNER_DESCRIPTORS + 2 * spares + 4 * is_starting_one:
                return "a leak: a spawner holds descriptors"
    return None


class Rig:
    """Runs Scenarios. A trial is `prepare`, `send` with the Fault armed, and `check_aftermath`.

    A subclass has those, and `shut_down`, which ends a round of trials. Each may raise a Violation.
    """

    scenarios = ()
    situations = {}  # noqa: RUF012
    """The states that a trial can begin in, and about how many milliseconds each adds to it."""

    round_trials = 1000

    def __init__(self, folder):
        self.folder = folder
        self.serial = 0
        self._serials = itertools.count(1)
        self._ran = folder / "ran"
        folder.chmod(0o777)  # Commands may run as another user.
        for name, size in (("board", Board.SIZE), ("board.survey", 0), ("ran", 0), ("fired", 0)):
            (folder / name).write_bytes(bytes(size))
            (folder / name).chmod(0o666)
        self.board = Board(str(folder / "board"))
        for scenario in self.scenarios:
            (folder / scenario.name).mkdir()
            scenarios.furnish(folder / scenario.name)

    def attempt(self, scenario, situation, fault=None):
        """The Reply. `has_fired` then tells whether the Fault happened."""
        self.serial = next(self._serials)
        script = None
        if fault and fault.call == "shell":
            script = self.folder / f"{fault.site}.fault"
            script.write_text(f"echo $PI_MODEL > ../fired; {_COMMAND_FAULTS[fault.kind]}")
        elif fault:
            self.board.arm(self.serial, fault)
        try:
            return self.send(scenario, situation, fault)
        finally:
            self.board.mode = Board.IDLE
            if script:
                script.unlink()
                if (self.folder / "fired").read_text() == f"{self.serial}\n":
                    self.board.mark_fired(self.serial)

    def has_fired(self):
        return self.board.has_fired(self.serial)

    def survey(self, scenario, situation):
        """How often the Scenario passes each Point."""
        self.prepare(scenario, situation)
        survey = self.folder / "board.survey"
        survey.write_text("")
        self.board.mode = Board.SURVEYING
        reply = self.attempt(scenario, situation)
        points = collections.Counter(Point(*line.split()) for line in survey.read_text().splitlines())
        for line in self._ran.read_text().splitlines():
            serial, name = line.split()
            if serial == str(self.serial):
                points[Point("hook", "decide" if name == "decide" else "shell", name)] = 1
        self.check_aftermath(scenario, reply)
        return points

    def repeated_commands(self):
        """The serial numbers of the trials in which a command ran twice."""
        counts = collections.Counter(self._ran.read_text().splitlines())
        self._ran.write_text("")
        return {int(line.split()[0]) for line, count in counts.items() if count > 1}

    def check_recovery(self):
        """With no fault, every Scenario comes out right again, and not merely closed."""
        for scenario in self.scenarios:
            self.warm_up(scenario)

    def warm_up(self, scenario):
        def find_problem():
            self.prepare(scenario, "busy")
            reply = self.attempt(scenario, "busy")
            self.check_aftermath(scenario, reply)
            is_sound = scenario.is_right(reply) and not any(word in reply.text for word in _WORDS_OF_A_FAULT)
            return None if is_sound else f"no recovery: {scenario.name} gives {reply.text[:300]}"

        settle(find_problem)
