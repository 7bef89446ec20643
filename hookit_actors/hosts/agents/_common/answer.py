"""What to tell an agent about one Event, before it is put in that agent's terms."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from typing import Any

Json = dict[str, Any]
Blocks = Sequence[Mapping[str, Any]]


@dataclasses.dataclass(kw_only=True)
class AgentAnswer:
    refusal: str | None = None
    """Why the call, the prompt or the compaction must not go ahead, or the result is withheld."""

    question: str | None = None
    """Why a person must approve the call."""

    input: Json | None = None
    """What to run in place of the call's input, in the shape of the agent's own tool."""

    result: Blocks | None = None
    """What the model reads in place of the tool's result."""

    continuation: str | None = None
    """What the model must go on with, where it meant to stop."""

    halt: str | None = None
    """Why the agent must stop working."""

    context: list[str] = dataclasses.field(default_factory=list)
    """Texts for the model."""

    notices: list[str] = dataclasses.field(default_factory=list)
    """Texts for the user."""

    def withhold(self, reason: str) -> None:
        self.refusal = reason
        self.result = text_blocks(reason)

    def add_to_feedback(self, text: str) -> None:
        """Add to what the model reads of a refusal or a new result, or else to its context."""
        if not text:
            return
        if self.refusal:
            self.refusal = paragraphs([self.refusal, text])
        if self.result is not None:
            self.result = [*self.result, *text_blocks(text)]
        elif not self.refusal:
            self.context.append(text)


def text_blocks(text: str) -> list[Json]:
    return [{"type": "text", "text": text}]


def mcp_blocks(content: list[Json]) -> list[Json]:
    """Hooks only search text blocks, but the model also reads the text of a resource, and a link to one."""
    blocks = []
    for block in content:
        if block["type"] == "resource" and "text" in block["resource"]:
            blocks += text_blocks(block["resource"]["text"])
        elif block["type"] == "resource_link":
            blocks += text_blocks(json.dumps(block, ensure_ascii=False))
        else:
            blocks.append(block)
    return blocks


def text_of(blocks: Blocks) -> str:
    return "\n".join(block["text"] for block in blocks if block["type"] == "text")


def paragraphs(texts: Sequence[str | None]) -> str:
    return "\n\n".join(text for text in texts if text)


def distinct_paragraphs(texts: Sequence[str | None]) -> str:
    """Each text once, as when one Hook refuses several parts of a call."""
    return paragraphs(list(dict.fromkeys(texts)))
