"""What `/hooks` and the status line show."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from hookit_actors import Hook, Preset
from hookit_actors.hosts.pi._policy import Policy

_SHOWN_ELSEWHERE = ("description", "default")


def listing(policy: Policy) -> dict[str, Any]:
    return {
        "loaded": policy.open is not None,
        "problems": policy.problems,
        "notices": policy.notices,
        "awaitsApproval": policy.awaits_approval,
        "ownChoice": policy.choice is not None,
        "entries": list(_entries(policy)) if policy.open else [],
    }


def _entries(policy: Policy) -> Iterator[dict[str, Any]]:
    catalog, direct = policy.session().catalog, policy.direct()
    written = catalog.to_dict()
    presets = defaultdict(list)
    for ref, entry in catalog.entries.items():
        if isinstance(entry, Preset) and ref in direct:
            for member in entry.preset:
                presets[member].append(ref)
    for ref, entry in catalog.entries.items():
        source, _, name = ref.rpartition("/")
        fields = {key: _text(value) for key, value in written[source][name].items() if key not in _SHOWN_ELSEWHERE}
        if isinstance(entry, Hook):
            command = entry.shell or f"actor {entry.actor}"
        else:
            members = (member + " (missing)" * (member not in catalog.entries) for member in entry.preset)
            command = fields["preset"] = ", ".join(members)
        yield {
            "ref": ref,
            "kind": entry.event if isinstance(entry, Hook) else "preset",
            "description": entry.description,
            "command": command,
            "fields": {"source": f"{source}, in {catalog.origins[ref]}", **fields},
            "default": entry.default,
            "direct": ref in direct,
            "presets": presets[ref],
        }


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
