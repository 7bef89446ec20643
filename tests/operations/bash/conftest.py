import pytest


@pytest.fixture
def seeds(seed, long):
    """One seed for each script that a test generates."""
    count = 3000 if long else 100
    return range(seed * count, (seed + 1) * count)
