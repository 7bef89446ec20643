"""Reading a tool call from an agent's payload."""

import json
import os
from typing import Any, NamedTuple

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.host import AgentRequest, Host
from hookit_actors.hosts.agents._common.tools import Part, Tool, other_tool


class TranslatedCall(NamedTuple):
    tool: Tool
    arguments: Any
    """As the agent gave them."""

    parts: list[Part]
    id: str | None
    cwd: str | None
    """Where its relative paths start."""

    @classmethod
    def read(cls, host: Host, request: AgentRequest) -> "TranslatedCall":
        payload = request.payload
        name = payload[host.keys.tool_name]
        tool = host.find_tool(request) or host.tools.get(name) or other_tool(name)
        arguments = host.decode_arguments(payload[host.keys.arguments])
        if arguments is None:
            arguments = {}
        elif isinstance(arguments, str) and name not in host.tools:  # A free-form tool, whose input is one text.
            arguments = {"input": arguments}
        parts = tool.parts(arguments)
        cwd = payload.get("cwd")
        if tool.cwd_field and arguments.get(tool.cwd_field):
            cwd = os.path.normpath(os.path.join(payload["cwd"], arguments[tool.cwd_field]))
        return cls(tool=tool, arguments=arguments, parts=parts, id=payload.get(host.keys.call_id), cwd=cwd)

    def rewritten(self, host: Host, new_input: Json) -> Json | None:
        """Return the arguments that make the agent run just this input, or None if there are none."""
        new = self.tool.rewritten(self.arguments, new_input) if host.can_rewrite else None
        would_keep_a_field = new is not None and host.merges_rewrite and not self.arguments.keys() <= new.keys()
        return None if would_keep_a_field else new

    def key(self, new_arguments: Json | None = None) -> str:
        """What tells the result of this call from that of others. Not every agent gives calls an id."""
        return self.id or json.dumps([self.tool.name, new_arguments or self.arguments], sort_keys=True)
