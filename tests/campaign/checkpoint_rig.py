"""Faults in taking a checkpoint. If the call then goes ahead, the rig does its damage, and undoes it."""

from tests.campaign.scenarios import HOOK_TIMEOUT, Scenario, bash, proceeds
from tests.campaign.serve_rig import Served, ServeRig
from tests.campaign.work import DELETED, Work
from tests.support import hook

_WARNINGS = ("Calls go ahead with no checkpoint", "Checkpoints do not cover", "Checkpoints cover only")


def _is_covered(reply):
    return reply.proceeds and not any(warning in reply.text for warning in _WARNINGS)


def _scenario(name, command, is_right):
    saves = hook(None, actor="checkpoint", onFail="ask", timeout=HOOK_TIMEOUT)
    return Scenario(name, bash(command), {"saves": saves}, milliseconds=40, is_right=is_right, may_pass=True)


class CheckpointRig(ServeRig):
    """It uses `hookit serve`, so that a kill is real.

    A Scenario is right when the product has promised that the work is saved. For a call that is known to delete, going
    ahead is that promise. Any other may also go ahead with a warning.
    """

    scenarios = (
        _scenario("deletes", f"rm -r {' '.join(DELETED)}", proceeds),
        _scenario("script", "sh cleanup.sh", _is_covered),
    )
    situations = {"busy": 0, "new-store": 20}  # noqa: RUF012
    round_trials = 100

    def __init__(self, folder):
        super().__init__(folder)
        self._work = Work(self.board)

    def start(self):
        return Served(self.board, "checkpoint", "--state", self._work.state_file)

    def project_of(self, scenario):
        return self._work.path

    def prepare(self, scenario, situation):
        super().prepare(scenario, "new-session")  # A session is warned only once.
        self.open_session(scenario)
        self._work.edit()
        if situation == "new-store":
            self._work.clear_store()

    def check_aftermath(self, scenario, reply):
        work = self._work
        work.make_room()
        super().check_aftermath(scenario, reply)
        if scenario.is_right(reply):
            before = work.tree()
            work.delete(*DELETED)
            if scenario.name == "script":
                work.write({"app.py": "overwritten"})
            after = work.tree()
            work.undo_to(before)
            work.promise({name: file for name, file in before.items() if after.get(name) != file})

    def check_recovery(self):
        super().check_recovery()
        self._work.clear_store()
