import threading
from concurrent.futures import Future

from hookit_actors import ToolResult
from tests.support import catalog, hook

SECRET = ToolResult("read", {"path": "SECRET"}, "SECRET")
LOUD = catalog(a=hook('echo "$PI_TOOL_RESULT"; exit 3', "tool_result", showOutput=True), b=hook("kill -9 $$"))


def stock(actor, options=None, **more):
    return hook(None, actor=actor, **{"with": options or {}}, **more)


def passes(session, *events):
    return [session.evaluate(event).passed for event in events]


def deferred(answer):
    future = Future()
    threading.Thread(target=future.set_result, args=[answer]).start()
    return future
