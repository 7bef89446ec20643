"""Which server a client belongs to.

A server sees the files, and its commands inherit the limits, of the agent that started it. So agents share a server
only if all of that is the same for them. That is their *world*, and a server's files are named after a digest of it.
The install is part of it too: two installs never have to agree, and an upgrade gets a new server.
"""

import posix
import resource
import sys

_NAMESPACES = ("mnt", "pid", "net", "user", "ipc", "uts", "cgroup")
_CONFINEMENT = (b"Cap", b"NoNewPrivs", b"Seccomp", b"Cpus_allowed:")  # Lines of /proc/self/status.
# On macOS a process cannot cheaply ask whether it is sandboxed, but an agent that sandboxes itself sets SANDBOX.
_VARIABLES = (b"HOME", b"SANDBOX")
_PRIME = 2**64 - 59


def world_name(script: str) -> str:
    """`script` is this install's client.py."""
    install = [sys.executable, script, install_stamp(script)]
    variables = [posix.environ.get(name) for name in _VARIABLES]
    return digest([install, variables, _machine(), _view_of_files(), _permissions(), _limits()])


def install_stamp(script: str) -> int:
    """A number that changes whenever the package is installed again."""
    return posix.stat(script).st_ctime_ns


def digest(facts: object) -> str:
    """Importing hashlib would take longer than the rest of the call."""
    return f"{int.from_bytes(ascii(facts).encode()) % _PRIME:016x}"


def _machine() -> object:
    """A home may be shared between machines. The host name cannot tell them apart: it changes with the network."""
    return _read("/proc/sys/kernel/random/boot_id") or getattr(posix.stat("/var"), "st_birthtime", None)


def _view_of_files() -> object:
    root = posix.stat("/")
    return root.st_dev, root.st_ino, [_read_link(f"/proc/self/ns/{name}") for name in _NAMESPACES]


def _permissions() -> object:
    umask = posix.umask(0o077)
    posix.umask(umask)
    confinement = [line for line in _read("/proc/self/status").splitlines() if line.startswith(_CONFINEMENT)]
    return umask, posix.getegid(), sorted(posix.getgroups()), confinement, _read("/proc/self/attr/current")


def _limits() -> object:
    limits = [resource.getrlimit(number) for name, number in vars(resource).items() if name.startswith("RLIMIT_")]
    return limits, posix.getpriority(posix.PRIO_PROCESS, 0)


def _read(path: str) -> bytes:
    """Empty where there is no such file, as on macOS."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def _read_link(path: str) -> str:
    try:
        return posix.readlink(path)
    except OSError:
        return ""
