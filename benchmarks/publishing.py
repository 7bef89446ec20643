"""Putting the final table into the manual."""

import json
import os
import platform
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import psutil

from benchmarks import places
from benchmarks.measuring import MIB
from benchmarks.referee import Figures

PAGE = places.ROOT / "docs" / "performance.md"
_START = "<!-- `benchmarks/run --publish` writes from here -->"
_END = "<!-- to here -->"
_MUCH_STEAL = 0.2


def _node_version(node: str) -> str:
    return subprocess.check_output([node, "--version"], text=True).strip().removeprefix("v")


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return found[1] if found else platform.machine()


def machine() -> str:
    """A sentence about the hardware and the programs' versions."""
    gibibytes = psutil.virtual_memory().total / MIB / 1024
    parts = [
        f"{os.cpu_count()} cores ({_processor()}) and {gibibytes:.0f} GiB",
        f"{platform.system()} with {Path('/bin/sh').resolve().name} as `sh`",
        f"Python {platform.python_version()}",
    ]
    if shutil.which("node"):
        parts.append(f"Node {_node_version('node')}")
    if places.SAFETY_NET.exists():
        version = json.loads((places.SAFETY_NET / "package.json").read_text())["version"]
        parts.append(f"cc-safety-net {version} on Node {_node_version(places.safety_net_node())}")
    return f"Measured on {', '.join(parts)}."


def conditions(machine: str, results: dict[str, dict[str, Figures]]) -> str:
    """The paragraph beside the table: the machine, and the scenarios that its hypervisor disturbed."""
    disturbed = [
        f"`{name}`" for name, jobs in results.items() if any(each["steal"] >= _MUCH_STEAL for each in jobs.values())
    ]
    sentences = [machine]
    if disturbed:
        sentences.append(
            f"The hypervisor withheld {_MUCH_STEAL:.0%} or more of the CPU from a contender in {', '.join(disturbed)}, "
            "so those rows are rough."
        )
    return textwrap.fill(" ".join(sentences), width=120, break_on_hyphens=False)


def publish(text: str, page: Path = PAGE) -> None:
    before, rest = page.read_text().split(_START)
    _, after = rest.split(_END)
    page.write_text(f"{before}{_START}\n\n{text}\n\n{_END}{after}")
