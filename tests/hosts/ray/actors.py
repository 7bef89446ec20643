"""What the tests run on the nodes, and the Hooks that they share."""

import gc
import os

import ray

from hookit_actors import Catalog, Decision, HookActor, ToolCall
from tests.support import hook

SLOW = ToolCall("slow", {})
SLOW_HOOK = hook("echo $$ >> pid; exec sleep 300", filter={"toolName": "^slow$"}, timeout=300)
PROBE_HOOK = hook(None, actor="probe", filter={"toolName": "^probe$"})


class Probe(HookActor):
    """Tells of the process that it runs in."""

    def decide(self, invocation):
        match invocation.event.input:
            case {"holding": ref}:
                answer = sum(type(each) is Catalog and ref in each.entries for each in gc.get_objects())
            case {"ask": "node"}:
                answer = ray.get_runtime_context().get_node_id()
            case {"ask": "pid"}:
                answer = os.getpid()
            case {"ask": "niceness"}:
                answer = os.nice(0)
        return Decision.fail(f"<{answer}>")


ACTORS = {"probe": Probe}


def probe(session, **question):
    return session.evaluate(ToolCall("probe", question)).native.reason.partition("<")[2].partition(">")[0]
