"""A policy engine for coding agents: HooKit's Hooks, evaluated by actors.

The public names are in `_api`. They load at the first use, since some `hookit` commands need none of them.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hookit_actors._api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name == "__all__" or not name.startswith("_"):
            api = importlib.import_module("hookit_actors._api")
            globals().update({each: getattr(api, each) for each in ("__all__", *api.__all__)})
        if name in globals():
            return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})
