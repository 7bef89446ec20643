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
    """The data for these entries. With `defaults`, the list is only for HooKit, which has no way back to them."""
    keys = ["\0".join(ref.rsplit("/", 1)) for ref in sorted(refs)]
    if defaults:
        return {"enabledEntries": keys, "defaults": True}
    return {"enabledEntries": keys}
