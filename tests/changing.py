"""Hooks that change an Event or add context, for the `judge` fixture."""

import json
import shlex

from hookit_actors import AddContext, Decision, HookActor, ToolResult
from tests.support import hook


def prints(text, event="tool_call", **more):
    return hook(f"printf %s {shlex.quote(text)}", event, **more)


def rewrites(keys, **more):
    return prints(json.dumps(keys), output="input", **more)


def redacts(*patterns, **more):
    return hook(None, "tool_result", redact=list(patterns), **more)


def gives(event="tool_call", output=None, **given):
    entry = hook(None, event, actor="gives", **{"with": given})
    return {**entry, "output": output} if output else entry


def result(content, **more):
    return ToolResult("read", {}, content, **more)


def new_text(outcome):
    assert outcome.native.changed
    return outcome.native.patch.content[0]["text"]


def contexts(outcome):
    return [effect.text for effect in outcome.effects if isinstance(effect, AddContext)]


class Gives(HookActor):
    def decide(self, invocation):
        return Decision.ok(**invocation.options)


class NamesEarlier(HookActor):
    def decide(self, invocation):
        return Decision.ok(context=" ".join(each.hook_ref for each in invocation.earlier))
