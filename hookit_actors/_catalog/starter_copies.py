"""Turning a file's unedited copies of starter entries, which 0.1 and 0.2 installed, into `use`.

`starter/released.json` has the fingerprints of those releases' entries and cases. Whatever is on stays on, and whatever
is off stays off, except that a Preset brings the members that it has gained.
"""

import functools
import hashlib
import json
from collections.abc import Collection
from pathlib import Path

import attrs

from hookit_actors._catalog import starters
from hookit_actors._catalog.changes import ListChange, Written
from hookit_actors._catalog.editing import CatalogFile
from hookit_actors._catalog.entries import name_of
from hookit_actors._catalog.files import CASES_FOLDER, read_regular_file
from hookit_actors._catalog.receipts import Receipts, fingerprint
from hookit_actors._model.entries import STARTER
from hookit_actors._model.jsonvalue import thaw
from hookit_actors.errors import CatalogError


@attrs.frozen(kw_only=True)
class Conversion:
    """What becomes of one file's copies."""

    superseded: tuple[str, ...] = ()
    """The copies to delete."""

    listings: tuple[ListChange, ...] = ()

    cases: tuple[Path, ...] = ()
    """Their files of cases to delete."""


@functools.cache
def _released(kind: str) -> dict[str, list[str]]:
    return dict(json.loads((starters.STARTER_DIRECTORY / "released.json").read_bytes())[kind])


def is_unedited(ref: str, entry: Written) -> bool:
    """Whether this is a starter entry as some release had it, whatever its `default`."""
    current = starters.written_entries().get(ref)
    if current is None:
        return False
    return fingerprint(entry) in (fingerprint(thaw(current)), *_released("entries").get(ref, ()))


def cases_fingerprint(text: str) -> str:
    """Line ends do not count, since git may have converted them."""
    return hashlib.sha256("\n".join(text.splitlines()).encode()).hexdigest()[:16]


def has_unedited_cases(path: Path) -> bool:
    try:
        return cases_fingerprint(read_regular_file(path)) in _released("cases").get(f"{STARTER}/{path.stem}", ())
    except CatalogError:
        return False


def convert(file: CatalogFile, refs: Collection[str] | None = None) -> Conversion:
    """For these entries of the file, or for all. Raises CatalogError if the file is broken."""
    content = file.content()
    wanted = [ref for ref in content.entries if refs is None or ref in refs]
    copies = [ref for ref in wanted if is_unedited(ref, content.entries[ref])]
    if not copies or not Receipts(file.path).remote(STARTER).built_in:
        return Conversion()
    catalog = file.preview([])
    running = {hook.ref for hook in catalog.enabled_hooks()}
    beneath = file.beneath()

    old_members = {ref: content.entries[ref]["preset"] for ref in copies if "preset" in content.entries[ref]}
    presets = _presets_to_use(old_members, running & content.entries.keys())
    members = dict.fromkeys(member for preset in presets for member in starters.members_of(preset))
    known_members = {*content.entries, *(member for preset in presets for member in old_members[preset])}
    # A Hook that is off stays a copy if a Preset of the user's could still switch it on.
    staying = [entry for ref, entry in {**beneath, **content.entries}.items() if ref not in old_members]
    listed_elsewhere = {member for entry in staying for member in entry.get("preset", ())}
    hooks = [ref for ref in copies if ref not in old_members]
    hooks = [ref for ref in hooks if ref in running or ref in members or ref not in listed_elsewhere]

    use = [*presets, *(ref for ref in hooks if ref in running and ref not in members)]
    # A copy that is off may be all that keeps an earlier file's Hook off.
    would_run = [*(member for member in members if member in known_members), *(ref for ref in hooks if ref in beneath)]
    exclude = dict.fromkeys(ref for ref in would_run if ref not in running)
    void = [ref for ref in (*old_members, *hooks) if ref not in (*use, *members, *beneath)]
    cases = [file.path.with_name(CASES_FOLDER) / f"{name_of(ref)}.jsonl" for ref in hooks]
    return Conversion(
        superseded=(*old_members, *hooks),
        listings=(
            *(ListChange("use", ref, is_listed=True) for ref in use if ref not in content.use),
            *(ListChange("exclude", ref, is_listed=True) for ref in exclude if ref not in content.exclude),
            *(ListChange("exclude", ref, is_listed=False) for ref in content.exclude if ref in (*void, *presets)),
        ),
        cases=tuple(filter(has_unedited_cases, cases)),
    )


def _presets_to_use(old_members: dict[str, list[str]], running: Collection[str]) -> list[str]:
    """Those with a member that runs. Each member had its own `default`, so the Preset's says nothing."""
    return [ref for ref, members in old_members.items() if any(member in running for member in members)]
