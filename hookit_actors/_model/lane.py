"""Whose work something is. The spawner imports this, so it needs no other package."""

from typing import NamedTuple


class Lane(NamedTuple):
    """Whose turn a piece of work uses, in every queue."""

    group: str | int  # a session without a group is a group of its own, named by its number
    session: int
