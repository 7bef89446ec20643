"""Scenarios on an Engine in this process."""

import collections
import contextlib
import functools
import json
import logging
import os
import resource
import threading
import time

import attrs
import psutil

from hookit_actors import Decision, Engine, EngineError, HookActor, Observer
from hookit_actors.stock import AuditLog
from tests.campaign.injector import EXCEPTIONS, Injector
from tests.campaign.points import wrap_engine
from tests.campaign.rig import PATIENCE, Rig, Violation, descendants, end_descendants, leak_in_helpers, settle
from tests.campaign.scenarios import SCENARIOS, STALL_SECONDS, Reply
from tests.support import catalog

_LULL_SECONDS = 0.03  # in which a spawner starts its spare shells


class EngineRig(Rig):
    scenarios = SCENARIOS
    situations = {"busy": 0, "rested": 60, "cold": 150}  # noqa: RUF012
    """In "cold" there is a new Engine, which has yet to start its helpers."""

    def __init__(self, folder):
        super().__init__(folder)
        logging.disable()
        self._engine = None
        self._sessions = {}
        self._answers = []
        self._expected = []
        self._decisions = (folder / "ran").open("ab", buffering=0)
        self._limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        self._injector = Injector(self.board.path, "engine")
        wrap_engine(self._injector)
        self._injector.actions["kill"] = _kill_helpers
        self._injector.actions["no-descriptors"] = lambda *_: self._limit_descriptors(3)
        self._hook_injector = Injector(self.board.path, "hook")
        self._hook_injector.actions["hang"] = lambda: time.sleep(STALL_SECONDS)
        self._footprint = _footprint()

    def prepare(self, scenario, situation):
        if situation == "cold":
            self.shut_down()
        elif self._engine is None:
            self._start()
        if situation == "rested":
            self.attempt(scenario, "rested")

    def send(self, scenario, situation, fault):
        try:
            return self._evaluate(scenario)
        except (EngineError, *EXCEPTIONS) as error:
            if not self.has_fired():
                raise
            return Reply(proceeds=False, result="", text=repr(error))  # The host gets no leave to go on.
        finally:
            if situation == "rested":
                time.sleep(_LULL_SECONDS)
            self._limit_descriptors(self._limits[0])

    def check_aftermath(self, scenario, reply):
        def find_problem():
            stats = self._engine.stats()
            counts = ("pending", "running_commands", "queued_commands", "running_searches", "queued_searches")
            return next((f"a leak: {name} is not 0" for name in counts if getattr(stats, name)), None)

        if self._engine:
            settle(find_problem)

    def shut_down(self):
        """Close the Engine, which must have answered each Event once, and must leave nothing behind."""
        engine = self._engine
        try:
            if engine:
                settle(leak_in_helpers)
        finally:
            self._engine = None
            self._sessions.clear()
            if engine:
                engine.close()
            answers = collections.Counter(self._answers)
            expected = self._expected
            self._answers = []
            self._expected = []
        try:
            settle(lambda: descendants() and "a leak: processes outlive the Engine")
            settle(lambda: self._has_grown() and "a leak: threads or descriptors outlive the Engine")
        finally:
            end_descendants()
            self._footprint = _footprint()
        for serial, receiver in (*expected, *answers):
            if (count := answers[serial, receiver]) != 1:
                raise Violation(f"not answered once: the {receiver} of trial {serial} got {count} answers")

    def _has_grown(self):
        return any(now > before for now, before in zip(_footprint(), self._footprint, strict=True))

    def _evaluate(self, scenario):
        if self._engine is None:
            self._start()
        if scenario.name not in self._sessions:
            folder = self.folder / scenario.name
            self._sessions[scenario.name] = self._engine.session(catalog(**scenario.entries), cwd=folder)
        serial = str(self.serial)
        event = attrs.evolve(scenario.event, tool_call_id=serial)
        pending = self._sessions[scenario.name].submit(event, context={"model": serial})
        self._expected.append((serial, "Observer"))
        with contextlib.suppress(EngineError):  # There is no thread for callbacks.
            pending.add_done_callback(lambda _: self._answers.append((serial, "callback")))
            self._expected.append((serial, "callback"))
        try:
            outcome = pending.result(PATIENCE)
        except TimeoutError:
            raise Violation("not answered once: no answer came") from None
        plan = outcome.plan(can_rewrite=True)
        result = plan.result and "".join(block["text"] for block in plan.result.content)
        return Reply(plan.step == "proceed", plan.input, result, json.dumps(outcome.to_dict()))

    def _start(self):
        rig = self

        class Counting(Observer):
            def observe(self, record):
                rig._answers.append((record.event.tool_call_id, "Observer"))

        class Refuser(HookActor):
            def decide(self, invocation):
                rig._note_decision(invocation.event.tool_call_id)
                return Decision.fail("forbidden")

        audit = functools.partial(AuditLog, self.folder / "audit.jsonl")
        self._engine = Engine(actors={"refuser": Refuser}, observers=[Counting, audit], base_env={"PATH": os.defpath})

    def _note_decision(self, serial):
        self._decisions.write(f"{serial} decide\n".encode())
        if self.board.mode == self.board.ARMED and (fault := self._hook_injector.due("decide", "decide")):
            self._hook_injector.fire(fault, "decide", ())

    def _limit_descriptors(self, limit):
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, self._limits[1]))


def _kill_helpers(*_):
    for helper in psutil.Process().children():
        with contextlib.suppress(psutil.Error):
            helper.kill()


def _footprint():
    return psutil.Process().num_fds(), threading.active_count()
