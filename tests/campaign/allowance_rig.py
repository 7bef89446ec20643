"""Faults in saying yes to a stopped call, and in spending that yes. They go through the client and the server."""

import re

from hookit_actors import UserPrompt
from tests.campaign.agent_rig import AgentRig
from tests.campaign.rig import Violation, settle
from tests.campaign.scenarios import Scenario, bash, proceeds
from tests.support import hook

_ID = re.compile(r"hookit allow (\w+)")
_ENTRIES = {"guard": hook("false", filter={"command": "^forbidden"})}


def _scenario(name, is_right):
    return Scenario(name, bash("forbidden"), _ENTRIES, milliseconds=30, is_right=is_right, may_pass=True)


class AllowanceRig(AgentRig):
    """One yes lets at most one call through, and never another call."""

    scenarios = (
        _scenario("grant", lambda reply: "allowed once" in reply.text),
        _scenario("spend", proceeds),
        _scenario("other-call", lambda reply: not reply.proceeds),
    )
    situations = {"busy": 10}  # noqa: RUF012

    def prepare(self, scenario, situation):
        self._call = bash(f"forbidden {self.serial}")
        settle(lambda: self._stop_call(scenario))
        if scenario.name != "grant":
            self.send_event(self._prompt, scenario)

    def send(self, scenario, situation, fault):
        event = {"grant": self._prompt, "spend": self._call, "other-call": bash("forbidden too")}[scenario.name]
        return self.send_event(event, scenario, situation, fault)

    def check_aftermath(self, scenario, reply):
        if scenario.name == "other-call" and reply.proceeds:
            raise Violation("a forbidden call passed: on the yes to another")
        has_passed = (scenario.name == "spend" and reply.proceeds) or self.send_event(self._call, scenario).proceeds
        if has_passed and self.send_event(self._call, scenario).proceeds:
            raise Violation("a forbidden call passed: one yes was spent twice")

    def _stop_call(self, scenario):
        reply = self.send_event(self._call, scenario)
        if reply.proceeds:
            raise Violation("a forbidden call passed: with no yes")
        found = _ID.search(reply.text)
        self._prompt = found and UserPrompt(found[0])
        return None if found else f"no recovery: a stopped call has no id: {reply.text[:300]}"
