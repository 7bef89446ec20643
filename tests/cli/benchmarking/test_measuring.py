import pytest

from hookit_actors._cli.benchmarking import report
from hookit_actors._cli.benchmarking.load import LoadStep
from hookit_actors._cli.benchmarking.measuring import climb


def machine_of(capacity):
    return lambda rate: LoadStep(offered=rate, achieved=min(rate, capacity), p50=0.001, p99=0.002, faults={})


@pytest.mark.parametrize(
    ("capacity", "rates", "saturation", "words"),
    [
        (1000, [50, 100, 200, 400, 800, 1600, 1200, 1000, 1100], 1000, "holds 1,000 Events a second, and falls behind"),
        (20, [50, 25, 12, 18], 18, "holds 18 Events"),
        (1, [50, 25, 12, 6], 0, "does not hold 6 Events"),
    ],
)
def test_it_climbs_to_the_highest_rate_that_is_held(capacity, rates, saturation, words):
    steps = list(climb(machine_of(capacity)))
    assert [step.offered for step in steps] == rates
    benchmark = report.Benchmark(steps=sorted(steps), hooks=[])
    assert benchmark.saturation == saturation
    assert words in report.sentence(benchmark)


def test_without_falling_behind_there_is_no_saturation():
    benchmark = report.Benchmark(steps=[machine_of(1000)(100)], hooks=[])
    assert benchmark.saturation is None
    assert "at least 100" in report.sentence(benchmark)
