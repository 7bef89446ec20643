"""Hooks for Pydantic AI agents. Needs the extra `pydantic-ai`."""

try:
    import pydantic_ai  # noqa: F401
except ImportError as error:
    raise ImportError(f"{__name__} needs the extra `pydantic-ai`: install hookit-actors[pydantic-ai]") from error

from hookit_actors.hosts.pydantic_ai._capability import HookitCapability

__all__ = ["HookitCapability"]
