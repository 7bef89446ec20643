"""Which prompts and compactions to stop while the Catalog is broken.

Stopping them all would lock out the many who have no Hook for them, and stopping none would switch such Hooks off.
"""

import difflib
import re
from collections.abc import Iterator

from hookit_actors import Catalog, CatalogError
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.files import is_missing, read_text
from hookit_actors._model.kinds import KINDS

_STOPPABLE = ("user_prompt", "session_before_compact")
_ESCAPE = re.compile(r"\\u00([0-9a-fA-F]{2})")
_EVENT_FIELD = re.compile(r'"event"\s*:\s*"([^"]{1,40})"')


def events_to_stop(cwd: str, *, trusted: bool) -> list[str]:
    """Those that a file so much as names, or misspells. If a file cannot be read, or a managed one is broken, all."""
    try:
        managed = {hook.event for hook in Catalog.managed().enabled_hooks()}
        text = "\n".join(_texts(cwd, trusted))
    except CatalogError:
        return list(_STOPPABLE)
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    meant = set()
    for written in set(_EVENT_FIELD.findall(text)):
        meant.update(difflib.get_close_matches(written.lower(), KINDS, n=1))
    return [name for name in _STOPPABLE if name in managed or name in meant or name in text]


def _texts(cwd: str, trusted: bool) -> Iterator[str]:
    here = Approval(cwd, None)
    if not is_missing(here.global_file):
        yield read_text(here.global_file)
    if trusted:
        for approval in (*here.above(), here):
            yield approval.in_force() or ""
