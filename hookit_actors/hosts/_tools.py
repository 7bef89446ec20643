"""An agent's tools as Hooks see them: their names, and which of them no Hook can see."""

import functools
import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import attrs

from hookit_actors import EngineError, Hook, HookitError
from hookit_actors.hosts._core.renaming import to_hook_names, to_own_names

logger = logging.getLogger("hookit_actors")
Arguments = Mapping[str, Any]


class UnguardedToolError(HookitError):
    """An agent has a tool whose calls Hooks could neither see nor stop."""


@attrs.frozen
class Alias:
    """The name and input under which Hooks see a tool. The tool itself gets what the model sent.

    `arguments` renames arguments, from the tool's names to the Catalog's, or is a function that makes the whole input.
    """

    name: str
    arguments: Mapping[str, str] | Callable[[Arguments], Arguments] = attrs.field(factory=dict, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise EngineError(f"an alias is a tool's name or an Alias, not {self.name!r}")
        if callable(self.arguments):
            return
        if not isinstance(self.arguments, Mapping) or len(set(self.arguments.values())) < len(self.arguments):
            raise EngineError(f"the arguments of the alias {self.name!r} must be a function, or map to distinct names")


@attrs.frozen
class Tools:
    """Translates between the tools' own names and those that Hooks see, and refuses tools that Hooks cannot see."""

    aliases: Mapping[str, Alias]
    unguarded: frozenset[str]

    @classmethod
    def of(cls, aliases: Mapping[str, Alias | str] | None, unguarded: Iterable[str]) -> "Tools":
        given = aliases or {}
        return cls(
            aliases={name: alias if isinstance(alias, Alias) else Alias(alias) for name, alias in given.items()},
            unguarded=frozenset([unguarded] if isinstance(unguarded, str) else unguarded),
        )

    def name(self, tool: str) -> str:
        return self.aliases[tool].name if tool in self.aliases else tool

    def input(self, tool: str, arguments: Arguments) -> Arguments:
        """The Event's `input` for these arguments."""
        if tool not in self.aliases:
            return arguments
        renames = self.aliases[tool].arguments
        return renames(arguments) if callable(renames) else to_hook_names(arguments, renames)

    def can_rewrite(self, tool: str) -> bool:
        """False if a function makes the input, since there is then no way back from an input to arguments."""
        return tool not in self.aliases or not callable(self.aliases[tool].arguments)

    def arguments(self, tool: str, input: Arguments) -> Arguments:
        """The reverse of `input`, for a tool of which `can_rewrite` holds."""
        renames = self.aliases[tool].arguments if tool in self.aliases else {}
        assert not callable(renames)
        return to_own_names(input, renames)

    def refuse(self, tool: str, why: str = "the model's provider runs it") -> None:
        """Raise UnguardedToolError, unless the host has accepted that Hooks cannot see this tool."""
        if tool not in self.unguarded:
            raise UnguardedToolError(
                f"Hooks cannot guard the tool {tool!r}: {why}. Remove it, or accept that with unguarded=[{tool!r}]."
            )

    def warn_of_gaps(self, session_id: str, hooks: Iterable[Hook], schemas: Mapping[str, Mapping[str, Any]]) -> None:
        """Name the guards that a wrong name has switched off. `schemas` has each tool's JSON Schema, if it is known."""
        names = {self.name(tool) for tool in schemas}
        for hook in hooks:
            names_tools = hook.event in ("tool_call", "tool_result") and "toolName" in hook.filter
            if names_tools and not any(map(hook.may_match_tool, names)):
                _warn_once(
                    session_id,
                    f"The toolName filter of {hook.ref!r} matches none of the agent's tools {sorted(names)}. "
                    "If one of them is meant, name it in `aliases`.",
                )
        for tool, alias in self.aliases.items():
            declared = schemas.get(tool, {}).get("properties")
            if declared and not callable(alias.arguments) and (unknown := set(alias.arguments) - set(declared)):
                _warn_once(
                    session_id, f"The alias of {tool!r} renames {sorted(unknown)}, but the tool takes {list(declared)}."
                )


@functools.lru_cache(maxsize=10_000)
def _warn_once(session_id: str, text: str) -> None:
    logger.warning("Session %r: %s", session_id, text)
