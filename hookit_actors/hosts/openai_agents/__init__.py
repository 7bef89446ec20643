"""Hooks for agents of the OpenAI Agents SDK. Needs the extra `openai-agents`."""

try:
    import agents  # noqa: F401
except ImportError as error:
    raise ImportError(f"{__name__} needs the extra `openai-agents`: install hookit-actors[openai-agents]") from error

from hookit_actors.hosts.openai_agents._approvals import question_for
from hookit_actors.hosts.openai_agents._run import StreamedRun, run, run_streamed, run_sync
from hookit_actors.hosts.openai_agents._turns import RunInterruptedError

__all__ = ["RunInterruptedError", "StreamedRun", "question_for", "run", "run_streamed", "run_sync"]
