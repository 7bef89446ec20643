"""Tools and Hooks that the framework tests share."""

import json
import shlex

from hookit_actors import RequestAction
from tests.support import hook

LS, RM, ENV = (("bash", {"command": command}) for command in ("ls", "rm -r x", "env"))
SECRET = "key=hunter2"
NO_RM = hook("false", description="Nothing is removed", filter={"toolName": "^bash$", "command": "^rm "})
NO_SECRETS = hook("! grep -q hunter2", "tool_result", description="Keys stay out", stdin=True)
FIX_ONCE = hook("test -e fixed || { touch fixed; exit 1; }", "agent_end", description="The tests pass")
CONFIRM_RM = hook("false", description="A person confirms removals", filter={"command": "^rm "}, onFail="ask")
HIDE = hook(None, "tool_result", redact=["hunter2"])


def rewriting(changes, **more):
    return hook(f"echo {shlex.quote(json.dumps(changes))}", output="input", **more)


def context(text, event, **more):
    return hook(f"echo {text}", event, output="context", **more)


def acting(event, type, shell="true", outcome="pass", *, filter=None, when="", **fields):
    return hook(shell, event, action={"type": type, "outcome": outcome, **fields}, filter=filter or {}, when=when)


class Witness:
    """A session with nothing but what the adapters may use. It keeps the Events and Effects that go by."""

    def __init__(self, session):
        self.session, self.id = session, session.id
        self.events, self.effects, self.ran, self.answers = [], [], [], []

        def bash(command: str) -> str:
            self.ran.append(command)
            return SECRET if "env" in command else f"ran {command}"

        self.bash = bash

    @property
    def hooks(self):
        return self.session.hooks

    def record_answer(self, call, *, approved, by=None):
        self.answers.append((call.input.get("command"), approved, by))
        self.session.record_answer(call, approved=approved, by=by)

    def evaluate(self, event, *, context=None):
        self.events.append((event, context))
        return self.session.evaluate(event, context=context)

    async def aevaluate(self, event, *, context=None):
        self.events.append((event, context))
        return await self.session.aevaluate(event, context=context)

    def on_effect(self, effect, session):
        assert session is self
        self.effects.append(effect.action.type if isinstance(effect, RequestAction) else effect.type)

    def of(self, name):
        return [event for event, _ in self.events if event.name == name]

    @property
    def story(self):
        return [
            f"{event.name} {getattr(event, 'turn_index', '')}".strip() + " aborted" * context.aborted
            for event, context in self.events
        ]
