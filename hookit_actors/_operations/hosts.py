"""The network hosts that a call names, and the list of globs that `connects` takes."""

import ipaddress
import re
from collections.abc import Iterator, Sequence

from hookit_actors._operations.arguments import Arguments
from hookit_actors._operations.globs import TextGlobs
from hookit_actors._operations.operation import UNKNOWN
from hookit_actors._operations.programs.description import COPYING_ROLES

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?://|\\\\)[/\\]*|https?:[/\\]*", re.IGNORECASE)
_LOCAL_URL = re.compile(r"(?:file|data|about|unix|npipe):(?![^/]*@)", re.IGNORECASE)
_END_OF_AUTHORITY = re.compile(r"[/?#]")
_HOST_BEFORE_PATH = re.compile(r"((?:[^/:@]*@)?(?:\[[^/\]]*\]|[^/:]+)):")
_HOST_NAME = re.compile(r"[\w.-]+")
_SSH_REDIRECTION = re.compile(r"\s*(?:hostname|proxyjump|proxycommand)\b", re.IGNORECASE)
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "ftp_proxy", "all_proxy")
_SOCKET_DEVICE = re.compile(r"/dev/(?:tcp|udp)/([^/]+)")


def hosts_of(arguments: Arguments) -> Iterator[str]:
    """Yield the hosts that a command's words name. One that cannot be known is UNKNOWN."""
    for use in arguments.uses:
        word = use.value.marked
        if not word:
            continue
        if use.role == "url":
            yield from hosts_in_url(word)
        elif use.role == "host" and not word.startswith("/"):  # a path is a local socket
            for member in word.split(","):
                yield from hosts_in_url(member)
        elif use.role == "address" or (arguments.program.has_hosts and use.role in COPYING_ROLES and not use.option):
            yield from _hosts_in_address(word)
        elif use.role in ("anyhost", "hostfile") or (use.role == "sshoption" and _SSH_REDIRECTION.match(word)):
            yield UNKNOWN


def hosts_in_url(url: str) -> list[str]:
    """Return the host of a URL, whose scheme may be left out. There are two if clients read it differently."""
    url = url.strip()
    if not url or _LOCAL_URL.match(url):
        return []
    scheme = _SCHEME.match(url)
    authority = _END_OF_AUTHORITY.split(url[scheme.end() if scheme else 0 :], maxsplit=1)[0]
    # A browser ends the authority at a backslash, and curl does not: `https://a.org\@b.org`.
    readings = dict.fromkeys((authority, authority.partition("\\")[0]))
    return [_host_in_authority(reading) for reading in readings]


def hosts_in_redirection(path: str) -> list[str]:
    """Return the host of bash's `/dev/tcp/HOST/PORT`."""
    device = _SOCKET_DEVICE.match(path)
    return [_host_in_authority(device[1])] if device else []


def hosts_in_variable(name: str, value: str) -> list[str]:
    """Return the host of a proxy, as in `https_proxy=URL curl …`."""
    return hosts_in_url(value) if name.lower() in _PROXY_VARIABLES else []


def _hosts_in_address(word: str) -> list[str]:
    """Return the host of a URL or of `user@host:path`. Any other word is a local path, or the name of a remote."""
    if "://" in word:
        return hosts_in_url(word)
    if remote := _HOST_BEFORE_PATH.match(word):
        return [_host_in_authority(remote[1])]
    return [UNKNOWN] if UNKNOWN in word.partition("/")[0] else []


def _host_in_authority(authority: str) -> str:
    host = authority.rpartition("@")[2]
    if host.startswith("["):
        return _ip_address(host[1:].partition("]")[0]) or UNKNOWN
    if address := _ip_address(host):
        return address
    name = host.partition(":")[0].lower().removesuffix(".")
    # Anything else, such as a variable, curl's `{a,b}` or a percent escape, could stand for any host.
    return (_ip_address(name) or name) if _HOST_NAME.fullmatch(name) else UNKNOWN


def _ip_address(text: str) -> str | None:
    """Return an address in its usual form, so that `127.1` is `127.0.0.1`. None if the text is no address."""
    import socket  # slow to import, and most calls name no host

    try:
        if ":" not in text:
            return socket.inet_ntoa(socket.inet_aton(text)) if _HOST_NAME.fullmatch(text) else None
        address = ipaddress.IPv6Address(text)
    except (OSError, ValueError):
        return None
    return str(address.ipv4_mapped or address)


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return address.is_loopback or address.is_unspecified


def host_glob_problem(entry: str) -> str | None:
    """Say what is wrong with an entry of `connects`, if anything is."""
    glob = entry.removeprefix("!")
    has_port = glob.count(":") == 1 or "]:" in glob
    if has_port or re.search(r"[/@\s]", glob):
        return 'must be a host alone, such as "*.example.com", with no scheme, user, port or path'
    return None


class HostList:
    """Globs for hosts. `!` takes hosts out again, and the last entry that matches decides."""

    def __init__(self, entries: Sequence[str]) -> None:
        self._last_first = [(not entry.startswith("!"), _host_globs(entry)) for entry in reversed(entries)]

    def selects(self, host: str) -> bool:
        names = (host, "localhost") if _is_this_machine(host) else (host,)
        for selects, globs in self._last_first:
            if globs.matches_all if host == UNKNOWN else any(map(globs.matches, names)):
                return selects
        return False


def _host_globs(entry: str) -> TextGlobs:
    glob = entry.removeprefix("!").lower().removesuffix(".")
    glob = _ip_address(glob.strip("[]")) or glob
    return TextGlobs([glob, glob.removeprefix("*.")])
