"""Guard one workspace on each node of a Ray cluster: `python docs/examples/ray_fleet.py`."""

import sys
import tempfile
from pathlib import Path

import ray
import ray_loopback

from hookit_actors import Catalog, ToolCall
from hookit_actors.hosts.ray import RayEngine

CATALOG = Catalog.from_dict(
    {
        "local": {
            "frozen": {
                "description": "Nothing is written during a release",
                "event": "tool_call",
                "filter": {"toolName": "^write$"},
                "shell": "test ! -e RELEASING",
                "default": True,
            }
        }
    }
)


def guard(workspaces: dict[str, Path]) -> None:
    with RayEngine() as engine:
        for node, workspace in workspaces.items():
            session = engine.session(CATALOG, cwd=workspace, node=node)
            outcome = session.evaluate(ToolCall("write", {"path": "notes.txt", "content": "hello"}))
            print(f"{workspace.name}: {outcome.native.outcome}")


if __name__ == "__main__":
    try:
        ray_loopback.enter()
    except ray_loopback.NoNamespace as reason:
        print(f"skipped: {reason}")
        sys.exit()
    with ray_loopback.cluster(), tempfile.TemporaryDirectory() as root:
        shop, billing = Path(root, "shop"), Path(root, "billing")
        shop.mkdir()
        billing.mkdir()
        (billing / "RELEASING").touch()
        first, second = (node["NodeID"] for node in ray.nodes())
        guard({first: shop, second: billing})
