"""Renaming a tool's fields to the names that Hooks know, and back. `names` maps the tool's own names to the Hooks'."""

from collections.abc import Mapping
from typing import Any


def to_hook_names(arguments: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """A field that only bears a Hook's name is dropped, or the model could show Hooks a harmless decoy."""
    decoys = set(names.values()) - names.keys()
    return {names.get(name, name): value for name, value in arguments.items() if name not in decoys}


def to_own_names(fields: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    own_names = {hook_name: own_name for own_name, hook_name in names.items()}
    return {own_names.get(name, name): value for name, value in fields.items()}
