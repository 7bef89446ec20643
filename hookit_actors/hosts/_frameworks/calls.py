"""A tool call as an adapter hands it to the Guard, and what the Guard makes of the call and of its result."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import attrs

from hookit_actors import ToolCall
from hookit_actors.hosts._tools import Arguments

Content = str | Sequence[Mapping[str, Any]]


@attrs.frozen(kw_only=True)
class CallDecision:
    """What to do with a tool call."""

    step: Literal["proceed", "ask", "refuse"]
    reason: str = ""
    """The question for a person, or the refusal for the model."""

    arguments: Arguments | None = None
    """What to run in place of the call's own arguments, under the tool's own names."""

    event: ToolCall | None = None
    """The call as Hooks saw it last, which is how it will run."""

    @classmethod
    def refusal(cls, reason: str) -> "CallDecision":
        return cls(step="refuse", reason=reason)


@attrs.frozen(kw_only=True)
class FrameworkCall:
    """A tool call, under the tool's own names."""

    tool: str
    id: str | None = None
    arguments: Callable[[], Arguments]
    """The arguments as the tool gets them. They are worked out during judging, so that an error fails closed."""

    rewrite: Callable[[Arguments], Arguments] | None = None
    """Says how the tool would get other arguments. None if the adapter cannot run this call with others."""

    cwd_argument: str | None = None
    """The argument that names the directory in which the tool works."""

    def as_run(self, decision: CallDecision) -> "FrameworkCall":
        """The call with the arguments that the decision gave it."""
        rewritten = decision.arguments
        if rewritten is None:
            return self
        return attrs.evolve(self, arguments=lambda: rewritten)

    def cwd(self, arguments: Arguments) -> str | None:
        directory = arguments.get(self.cwd_argument) if self.cwd_argument else None
        return directory if isinstance(directory, str) and directory.strip() else None

    def digest(self) -> str | None:
        """Tells this call from any other. None if its arguments cannot be read, in which case it never runs."""
        try:
            return digest([self.tool, self.arguments()])
        except Exception:
            return None


@attrs.frozen(kw_only=True)
class PausedCall:
    """A call that was judged and now waits for a person, with what it takes to go on without judging it again."""

    decision: CallDecision
    call_digest: str | None
    hooks_digest: str | None
    """Of the Enabled Hook Set that gave the decision. If it is None, or another set's, the call is judged again."""

    def to_dict(self) -> dict[str, Any]:
        """The stored form of a call that a person is asked about."""
        assert self.decision.event is not None
        return {
            "reason": self.decision.reason,
            "arguments": self.decision.arguments,
            "event": self.decision.event.to_dict(),
            "callDigest": self.call_digest,
            "hooksDigest": self.hooks_digest,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "PausedCall":
        event = ToolCall.from_dict(data["event"])
        assert isinstance(event, ToolCall)
        decision = CallDecision(step="ask", reason=data["reason"], arguments=data["arguments"], event=event)
        return cls(decision=decision, call_digest=data["callDigest"], hooks_digest=data["hooksDigest"])


@attrs.frozen(kw_only=True)
class NewResult:
    """What the model reads in place of a tool's result."""

    text: str
    withheld: bool
    """True if a Hook failed, and `text` says why. False if Hooks changed the text, and the images and files stay."""


def digest(value: object) -> str:
    """Equal for equal JSON. Python's own `==` would take `true` for `1`."""
    text = json.dumps(value, sort_keys=True, default=dict)
    return hashlib.sha256(text.encode()).hexdigest()


def text_block(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


def error_text(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
