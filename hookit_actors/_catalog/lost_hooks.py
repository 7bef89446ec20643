"""Noticing that the global file no longer enables a Hook. It needs no approval, so nothing else would show that."""

import contextlib
import json
from collections.abc import Collection, Iterable
from pathlib import Path

from hookit_actors._catalog.files import is_missing, read_regular_file, write_text
from hookit_actors._model.text import printable, shortened
from hookit_actors.errors import CatalogError

_FORMAT = 1
_MOST_NAMED = 10


class GlobalHooksRecord:
    """The Hooks that the global file enabled when the user last knew. Trouble with this record stops nothing."""

    def __init__(self, global_file: Path) -> None:
        self._global_file = global_file
        self._path = global_file.with_name("hookit-last-enabled.json")
        self._known = self._read()

    def notice(self, enabled: Collection[str]) -> str | None:
        """What to tell the user, if these are all that is enabled now."""
        lost = [ref for ref in self._known if ref not in enabled]
        if not lost:
            return None
        names = ", ".join(map(shortened, lost[:_MOST_NAMED]))
        if len(lost) > _MOST_NAMED:
            names += f" and {len(lost) - _MOST_NAMED} more"
        cause = "was deleted" if is_missing(self._global_file) else "has changed"
        return f"{printable(self._global_file)} {cause}, and no longer puts these Hooks in force: {names}."

    def save(self, enabled: Iterable[str]) -> None:
        refs = sorted(enabled)
        if refs == self._known:
            return
        with contextlib.suppress(CatalogError):
            write_text(self._path, json.dumps({"version": _FORMAT, "hooks": refs}, indent=2) + "\n")

    def save_edit(self, before: set[str], after: set[str]) -> None:
        """The user knows what their own command switched off, but not what was lost before it."""
        self.save((set(self._known) - before) | after)

    def _read(self) -> list[str]:
        try:
            stored = json.loads(read_regular_file(self._path))
            return [str(ref) for ref in stored["hooks"]] if stored["version"] == _FORMAT else []
        except (CatalogError, ValueError, LookupError, TypeError):
            return []
