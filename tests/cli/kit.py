import json
from pathlib import Path

from hookit_actors import Catalog
from tests.support import hook, hookit, write_catalog

FILE = Path(".pi/hookit.json")
ABILITIES = {
    "ask": hook("false", filter={"command": "^kubectl"}, onFail="ask"),
    "warn": hook("false", description="Prefer read", filter={"command": "^cat"}, onFail="warn"),
    "swap": hook("""echo '{"command": "pnpm i"}'""", filter={"command": "^npm"}, output="input"),
    "hide": hook(None, "tool_result", redact=["(?<=password=)\\S+"]),
    "tell": hook("echo on main", "user_prompt", output="context"),
}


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


def result(text, **more):
    return {"event": "tool_result", "toolName": "read", "input": {}, "content": text, **more}


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def findings(*arguments, status=0, **entries):
    """What `hookit check` finds in a file of these entries, each as "kind: message"."""
    found = reported("check", "--config", write_catalog(Path("h.json"), **entries), *arguments, status=status)
    return [f"{each['kind']}: {each['message']}" for each in found["findings"]]


def warned(kind, hooks_and_words):
    """Check all the Hooks at once. Returns those that did not get just one finding, of this kind and with the words."""
    found = findings(**{f"h{number}": entry for number, (entry, _) in enumerate(hooks_and_words)})
    wrong = []
    for number, (entry, words) in enumerate(hooks_and_words):
        own = [each for each in found if f" local/h{number}: " in each]
        if len(own) != 1 or not own[0].startswith(f"{kind}: ") or words not in own[0]:
            wrong.append((entry, own))
    return wrong


def findings_in(*hooks):
    return findings(**{f"h{number}": entry for number, entry in enumerate(hooks)})
