"""A session's choice of entries, as the data of a `hookit-config` entry in Pi's transcript."""

from collections.abc import Iterable, Sequence
from typing import Any


def read(stored: Sequence[Any]) -> frozenset[str] | None:
    """The Hook References of the last well-formed entry. None stands for the defaults."""
    for data in reversed(stored):
        keys = data.get("enabledEntries") if isinstance(data, dict) else None
        if isinstance(keys, list) and all(isinstance(key, str) for key in keys):
            refs = frozenset(key.replace("\0", "/") for key in keys if "\0" in key)
            return None if data.get("defaults") is True else refs
    return None


def write(refs: Iterable[str], *, defaults: bool = False) -> dict[str, Any]:
    """HooKit has no way back to the defaults. It ignores our mark, and reads the list as a choice."""
    keys = ["\0".join(ref.rsplit("/", 1)) for ref in sorted(refs)]
    return {"enabledEntries": keys} | ({"defaults": True} if defaults else {})
