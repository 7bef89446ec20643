"""Which Hooks a choice of entries enables."""

from collections.abc import Collection, Mapping

from hookit_actors._model.entries import Entry, Hook, Preset


def expand(entries: Mapping[str, Entry], choice: Collection[str] | None, excluded: Collection[str]) -> tuple[Hook, ...]:
    """The enabled Hooks, in order. No `choice` stands for the defaults. Only a direct choice beats `excluded`."""

    def is_kept_off(ref: str) -> bool:
        return ref in excluded and (choice is None or ref not in choice)

    hooks: dict[str, Hook] = {}
    for ref, entry in entries.items():
        is_chosen = entry.default if choice is None else ref in choice
        if not is_chosen or is_kept_off(ref):
            continue
        for member_ref in entry.preset if isinstance(entry, Preset) else (ref,):
            member = entries.get(member_ref)
            if isinstance(member, Hook) and not is_kept_off(member_ref):
                hooks.setdefault(member_ref, member)
    return tuple(hooks.values())
