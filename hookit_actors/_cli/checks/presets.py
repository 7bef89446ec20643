"""Members of a Preset that lead nowhere."""

import difflib
from collections.abc import Collection, Iterator

from hookit_actors import Catalog, Preset
from hookit_actors._catalog.entries import name_of, source_of
from hookit_actors._model.text import Suggester, quoted

# How alike two Sources must be for one to pass for a misspelling. Less is enough if the entry's name fits too.
_ALIKE = 0.93
_ALIKE_WITH_NAME = 0.8


class PresetMembers:
    """Looks up the members of a Catalog's Presets. `published` are the Sources that were given as repositories."""

    def __init__(self, catalog: Catalog, published: Collection[str], required: Collection[str]) -> None:
        self._refs = {*catalog.entries, *required}
        self._published = published
        self._suggester = Suggester([ref for ref, each in catalog.entries.items() if not isinstance(each, Preset)])

    def problems(self, preset: Preset) -> Iterator[str]:
        for member in preset.preset:
            if problem := self._problem(member, source_of(preset.ref)):
                yield f"preset: {quoted(member)} {problem}"

    def _problem(self, member: str, own_source: str) -> str | None:
        is_published = own_source in self._published
        if is_published and source_of(member) == "local":
            return f"is not installed with the Preset; write {quoted(f'{own_source}/{name_of(member)}')}"
        if member in self._refs:
            return None
        if not is_published or source_of(member) in self._published:
            return f"is not in the Catalog{self._suggester.suggestion(member)}"
        meant = f"{own_source}/{name_of(member)}"
        likeness = difflib.SequenceMatcher(None, source_of(member).lower(), own_source.lower()).ratio()
        if likeness >= (_ALIKE_WITH_NAME if meant in self._refs else _ALIKE):
            return f"is of another repository; did you mean {quoted(meant)}?"
        return None  # `install` fetches it from there
