"""Where `invocation.env` comes from."""

import functools
import os
from collections.abc import Iterator, Mapping
from typing import Any

from hookit_actors._evaluation.command_input import Variables


class Environment(Mapping[str, str]):
    """A session's environment variables, over the Engine's. They are decoded when first read, which few actors do."""

    def __init__(self, ambient: Variables, own: Variables) -> None:
        self._ambient = ambient
        self._own = own

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._decoded,)

    def __getitem__(self, name: str) -> str:
        return self._decoded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._decoded)

    def __len__(self) -> int:
        return len(self._decoded)

    @functools.cached_property
    def _decoded(self) -> dict[str, str]:
        return {os.fsdecode(name): os.fsdecode(value) for name, value in (self._ambient | self._own).items()}
