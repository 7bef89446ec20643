"""The name under which `_server/effects.py` imports an AgentAnswer."""

from hookit_actors.hosts.agents._common.answer import AgentAnswer as Answer
from hookit_actors.hosts.agents._common.answer import paragraphs

__all__ = ["Answer", "paragraphs"]
