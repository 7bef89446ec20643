"""Where the install scripts put the contenders."""

from pathlib import Path

ROOT = Path(__file__).absolute().parents[1]
PI = ROOT / ".venv" / "pi"
LAST_RELEASE = ROOT / ".venv" / "bench" / "last-release"
FREE_THREADED = ROOT / ".venv" / "bench" / "free-threaded"
SAFETY_NET = ROOT / ".venv" / "bench" / "node_modules" / "cc-safety-net"


def safety_net_node() -> str:
    """Pi's Node if it is there, since cc-safety-net starts faster from Node 22 on, which caches compiled code."""
    newer = PI / "bin" / "node"
    return str(newer) if newer.exists() else "node"
