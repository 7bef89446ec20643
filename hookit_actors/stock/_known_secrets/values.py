"""Which values of environment variables are secret."""

import functools
import os
import re
from collections.abc import Iterable
from urllib.parse import unquote

from hookit_actors.stock._secrets import is_secret_name

_SHORTEST = 12  # A shorter value, such as `postgres`, would be found all over ordinary text.
_PUBLIC_NAME = re.compile(r"(?<![A-Za-z])(?i:public|publishable)|Public|Publishable")
# As in `API_KEY_2`, `API_KEYS` and Rails' `SECRET_KEY_BASE`.
_NAME_SUFFIX = re.compile(r"_(?:\d+|BASE)$|(?<=API_KEY)S$")
_ADDRESS_PASSWORDS = (
    re.compile(r"://[^\s/:@]*:([^\s/]+)@"),
    re.compile(r"://[^\s/:@]*:(?!(?:\d+|\$\{?\w+\}?)/)([^\s@]+)@"),  # with a slash, which base64 has
    re.compile(r"^\w+:(\S+)@(?:tcp|unix)\("),  # as Go's MySQL driver takes it
    re.compile(r"[?&;] ?(?:password|pwd|accountkey)=([^\s&;]+)", re.IGNORECASE),  # as JDBC and ADO.NET take it
)
_REFERENCE = re.compile(r"\$\{\w+\}|\$[A-Z][A-Z_]*")


def secret_values(variables: Iterable[tuple[str, str]], folder: str, home: str) -> set[str]:
    """A value that names an existing path, from this folder or the home, only says where a secret is."""
    values = {secret for name, value in variables for secret in _secrets_of(name, value)}
    return {value for value in values if not os.path.exists(_as_path(value, folder, home))}


@functools.lru_cache(maxsize=4096)
def _secrets_of(name: str, value: str) -> tuple[str, ...]:
    passwords = [password for pattern in _ADDRESS_PASSWORDS for password in pattern.findall(value)]
    found = [*passwords, *map(unquote, passwords)]
    if is_secret_name(_NAME_SUFFIX.sub("", name)) and not _PUBLIC_NAME.search(name):
        # `grep` shows one line of a key that has several. Its first and last are the same in every key.
        lines = [line.strip() for line in value.splitlines() if not line.startswith("-----")]
        found += [value.strip(), *lines]
    return tuple({each for each in found if len(each) >= _SHORTEST and not _REFERENCE.fullmatch(each)})


def _as_path(value: str, folder: str, home: str) -> str:
    return home + value[1:] if value.startswith("~/") else os.path.join(folder, value)
