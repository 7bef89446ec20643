"""Naming this package's files in a way that outlasts an upgrade."""

import re
import sys
from pathlib import Path

_PYTHON_VERSION = re.compile(r"(?<=/lib/python3\.)\d+t?(?=/site-packages/)")


def split_at_python_version(path: Path) -> list[str]:
    """The text before and after the `11` of `lib/python3.11`, or the whole path if it is in no virtual environment.

    An upgrade may build the virtual environment again in the same place, with another version of Python.
    """
    in_own_environment = sys.prefix != sys.base_prefix and path.is_relative_to(sys.prefix)
    return _PYTHON_VERSION.split(str(path)) if in_own_environment else [str(path)]
