"""Hooks for LangChain agents. Needs the extra `langchain`."""

try:
    import langchain.agents  # noqa: F401
except ImportError as error:
    raise ImportError(f"{__name__} needs the extra `langchain`: install hookit-actors[langchain]") from error

from hookit_actors.hosts.langchain._middleware import HookitMiddleware

__all__ = ["HookitMiddleware"]
