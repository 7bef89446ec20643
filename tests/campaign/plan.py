"""The parts of a full campaign: a little over 100,000 faults, with each part short enough to run between other work."""

from typing import NamedTuple


class Series(NamedTuple):
    """Parts that differ only in their seeds."""

    rig: str
    parts: int
    options: str


_SERIES = (
    # Every sort of fault once, however dear.
    Series("engine", 8, "--faults 0 --sweep 8 --where 'busy|rested|^(when|stdin|wildcard|actor) cold'"),
    Series("agent", 16, "--faults 0 --sweep 16 --where 'busy|new-session|^shells cold' --only ' (client|server) '"),
    Series("serve", 4, "--faults 0 --sweep 4 --where 'busy|new-session|^shells cold' --only ' serve '"),
    Series("checkpoint", 6, "--faults 0 --sweep 6"),
    Series("undo", 2, "--faults 0 --sweep 2"),
    # Then many, which favour the cheap ones.
    Series("engine", 12, "--faults 6400 --thrift 1.3 --where busy"),
    Series("agent", 12, "--faults 1000 --thrift 1.8 --where 'busy|new-session|whole-command'"),
    Series("allowance", 4, "--faults 300 --thrift 2"),
    Series("serve", 6, "--faults 1200 --thrift 1.5 --where 'busy|new-session'"),
    Series("checkpoint", 5, "--faults 400 --thrift 1.5"),
    Series("undo", 4, "--faults 225"),
)


def parts():
    """The arguments of `run` for each."""
    unseeded = [f"{series.rig} {series.options}" for series in _SERIES for _ in range(series.parts)]
    return [f"{arguments} --seed {seed}" for seed, arguments in enumerate(unseeded)]
