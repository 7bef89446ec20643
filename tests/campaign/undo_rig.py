"""Faults in `hookit undo`, which runs in a fork of this process."""

import os

from hookit_actors.stock._checkpoints.settings import UNDO_TEMPORARY_PREFIX
from tests.campaign.injector import Injector
from tests.campaign.points import wrap_checkpoints
from tests.campaign.rig import Rig, Violation, descendants, run_in_fork, settle
from tests.campaign.scenarios import Reply, Scenario, bash, proceeds
from tests.campaign.work import DELETED, Work, differences


class UndoRig(Rig):
    """Wherever an undo stops, each file is as it was or as it should be, both are kept, and the next undo finishes."""

    scenarios = (Scenario("undo", bash("hookit undo"), {}, milliseconds=60, is_right=proceeds, may_pass=True),)
    situations = {"busy": 0}  # noqa: RUF012
    round_trials = 50

    def __init__(self, folder):
        super().__init__(folder)
        self._work = Work(self.board)
        self._arguments = None
        self._saved = self._damaged = {}

    def prepare(self, scenario, situation):
        work = self._work
        if self._arguments is None:
            work.edit()
            work.save()
            self._saved = work.tree()
            self._arguments = (work.latest(), "--remove-new")
            work.promise(self._saved)
        work.delete(*(name for name in DELETED if os.path.lexists(work / name)))
        work.write({name: f"the only copy of {name} {self.serial}" for name in ("app.py", "new.py", "notes/a")})
        self._damaged = work.tree()

    def send(self, scenario, situation, fault):
        def undo():
            wrap_checkpoints(Injector(self.board.path, "undo"))
            self._work.undo(*self._arguments)

        return Reply(proceeds=run_in_fork(undo) == 0)

    def check_aftermath(self, scenario, reply):
        work = self._work
        work.make_room()
        now = {name: file for name, file in work.tree().items() if UNDO_TEMPORARY_PREFIX not in name}
        unfinished = differences(now, self._saved)
        if mangled := set(unfinished).intersection(differences(now, self._damaged)):
            raise Violation(f"saved work is lost: undo has mangled {sorted(mangled)}")
        work.promise({name: file for name, file in self._damaged.items() if now.get(name) != file})
        work.check_promises()
        if unfinished and reply.proceeds:
            raise Violation(f"undo claims success without {unfinished}")
        if work.tree() != self._saved:
            work.undo_to(self._saved, *self._arguments)

    def shut_down(self):
        self._arguments = None
        for name in self._work.tree().keys() - self._saved.keys():
            self._work.delete(name)
        self._work.clear_store()
        settle(lambda: descendants() and "a leak: processes outlive undo")
