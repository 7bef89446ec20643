"""A snapshot of an Engine."""

from collections.abc import Mapping

import attrs


@attrs.frozen(kw_only=True)
class Stats:
    """The first seven are as of now; the rest count from the Engine's start."""

    sessions: int
    pending: int
    running_commands: int
    queued_commands: int
    running_searches: int
    queued_searches: int
    inboxes: Mapping[str, int]
    """What waits for each stage, HookActor and Observer. The keys are for people, and may change."""

    outcomes: Mapping[str, int]
    """Native Event Outcomes by name."""

    timeouts: int
    """Originating Hook Results whose cause is `timeout`."""

    refused: int
    """Events that failed closed on arrival: past a cap or a limit, or after a close."""

    faults: int
    """Events that failed closed because of an engine fault."""

    restarts: int
    """Child processes that were lost and had to be replaced."""

    dropped: int
    """Records that an Observer's full inbox did not take."""

    observer_errors: int
