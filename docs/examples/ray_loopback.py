"""A two-node Ray cluster on this machine that can reach no network. Linux only.

Ray asks cloud metadata services where it runs, and finds its own address by way of a public one. So the example, the
tests and the benchmark start it only inside a network namespace that has nothing but loopback.
"""

import contextlib
import fcntl
import os
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_MARK = "HOOKIT_RAY_LOOPBACK"
_UNSHARE = (["unshare", "--net"], ["unshare", "--user", "--map-root-user", "--net"])
_CHECK = [sys.executable, __file__]
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
NODE = {"node_ip_address": "127.0.0.1", "num_cpus": 0, "object_store_memory": 200 * 2**20}


class NoNamespace(Exception):
    pass


def inside() -> bool:
    return _MARK in os.environ and [name for _, name in socket.if_nameindex()] == ["lo"]


def run_inside(command: list[str], **options: Any) -> subprocess.CompletedProcess[Any]:
    """Run a command in a new namespace, with a clean environment and a throwaway home."""
    with tempfile.TemporaryDirectory(dir="/tmp") as home:  # Ray's sockets need a short path
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        env = {
            _MARK: "1",
            "HOME": home,
            "PATH": os.environ["PATH"],
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
        }
        for unshare in _UNSHARE:
            try:
                trial = subprocess.run([*unshare, *_CHECK], env=env, capture_output=True, text=True)
            except FileNotFoundError:
                raise NoNamespace("no network namespace can be made without Linux's `unshare` command") from None
            if trial.returncode == 0:
                return subprocess.run([*unshare, *command], env=env, **options)
        why = trial.stderr.strip().rpartition("\n")[2]
        raise NoNamespace(f"no network namespace with only loopback can be made here: {why}")


def enter() -> None:
    """Returns only inside a namespace. Outside, this program runs again in a new one, and ends as that run does."""
    if not inside():
        sys.exit(run_inside([sys.executable, *sys.orig_argv[1:]]).returncode)


def _bring_up_loopback() -> None:
    if not inside():
        raise NoNamespace("this is not a network namespace of ours with only loopback")
    with socket.socket() as sock:
        fcntl.ioctl(sock, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


@contextlib.contextmanager
def cluster() -> Iterator[Any]:
    """Start the nodes, and connect this process to the first."""
    _bring_up_loopback()
    import ray
    from ray.cluster_utils import Cluster

    nodes = Cluster(initialize_head=True, head_node_args={**NODE, "include_dashboard": False})
    try:
        nodes.add_node(**NODE)
        ray.init(address=nodes.address, _node_ip_address="127.0.0.1", logging_level="ERROR", log_to_driver=False)
        yield nodes
    finally:
        ray.shutdown()
        nodes.shutdown()


if __name__ == "__main__":
    _bring_up_loopback()
