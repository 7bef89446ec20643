"""Which prompts and compactions to stop while the Catalog is broken.

Stopping them all would lock out the many who have no Hook for them, and stopping none would switch such Hooks off.
"""

from collections.abc import Iterator

from hookit_actors import Catalog, CatalogError
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.files import is_missing, read_text

_STOPPABLE = ("user_prompt", "session_before_compact")


def events_to_stop(cwd: str, *, trusted: bool) -> list[str]:
    """Those that a file so much as names. If a file cannot be read, or a managed one is broken, all."""
    try:
        managed = {hook.event for hook in Catalog.managed().enabled_hooks()}
        texts = list(_texts(cwd, trusted))
    except CatalogError:
        return list(_STOPPABLE)
    return [name for name in _STOPPABLE if name in managed or any(name in text for text in texts)]


def _texts(cwd: str, trusted: bool) -> Iterator[str]:
    here = Approval(cwd, None)
    if not is_missing(here.global_file):
        yield read_text(here.global_file)
    if trusted:
        for approval in (*here.above(), here):
            yield approval.in_force() or ""
