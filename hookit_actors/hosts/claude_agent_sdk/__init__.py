"""Hooks for agents of the Claude Agent SDK. Needs the extra `claude-agent-sdk`."""

try:
    import claude_agent_sdk  # noqa: F401
except ImportError as error:
    raise ImportError(
        f"{__name__} needs the extra `claude-agent-sdk`: install hookit-actors[claude-agent-sdk]"
    ) from error

from hookit_actors.hosts.claude_agent_sdk._hooks import hooks_for

__all__ = ["hooks_for"]
