"""The steps of an edit to a Catalog file."""

import json
from collections.abc import Mapping
from typing import Any, Literal

import attrs

from hookit_actors._catalog.remotes import Remote

Written = dict[str, Any]  # an entry as a file has it


@attrs.frozen
class Change:
    """One entry is added, replaced or deleted. None stands for no entry."""

    ref: str
    before: Written | None
    after: Written | None
    remote: Remote | None = None  # if `after` was fetched

    @property
    def alters(self) -> bool:
        return not same(self.before, self.after)


@attrs.frozen
class ListChange:
    """One reference is put into a top-level list, or taken out of it."""

    key: Literal["use", "exclude"]
    ref: str
    is_listed: bool


Edit = Change | ListChange


def same(one: Any, other: Any) -> bool:
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)  # in Python, True == 1


def default_of(entry: Mapping[str, Any]) -> bool:
    """Whether a written entry is on by default."""
    return bool(entry.get("default", "then" in entry))


def set_default(ref: str, entry: Written, on: bool) -> Change:
    """The Change that turns an entry on or off by default."""
    if default_of(entry) == on:
        return Change(ref, before=entry, after=entry)
    return Change(ref, before=entry, after={**entry, "default": on})
