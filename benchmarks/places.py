"""Where the checkout is, and where the install scripts put the contenders."""

import functools
import importlib.util
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).absolute().parents[1]
PI = ROOT / ".venv" / "pi"
FIRST_RELEASE = ROOT / ".venv" / "bench" / "first-release"
SAFETY_NET = ROOT / ".venv" / "bench" / "node_modules" / "cc-safety-net"


@functools.cache
def from_this_checkout(module_file: str) -> ModuleType:
    """A module of the package, even in a process whose `hookit_actors` is the first release."""
    spec = importlib.util.spec_from_file_location(Path(module_file).stem, ROOT / "hookit_actors" / module_file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def safety_net_node() -> str:
    """Pi's Node if it is there, since cc-safety-net starts faster from Node 22 on, which caches compiled code."""
    newer = PI / "bin" / "node"
    return str(newer) if newer.exists() else "node"
