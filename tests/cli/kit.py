import json
from pathlib import Path

from hookit_actors import Catalog
from tests.support import hookit

FILE = Path(".pi/hookit.json")


def said(*arguments, status=0, **options):
    """All that the command printed, once it has ended with this status."""
    done = hookit(*arguments, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def reported(*arguments, status=0, **options):
    done = hookit(*arguments, "--json", **options)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def stored(path=FILE):
    return json.loads(path.read_text())


def in_force():
    return [hook.ref for hook in Catalog.discover().enabled_hooks()]


def bash(command, **more):
    return {"event": "tool_call", "toolName": "bash", "input": {"command": command}, **more}


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)
