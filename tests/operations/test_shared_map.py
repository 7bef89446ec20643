"""A SharedMap and its copies behave as dictionaries do."""

import random

from hookit_actors._operations.shared_map import SharedMap


def test_it_agrees_with_a_dictionary(seed):
    chance = random.Random(seed)
    names = [f"v{number}" for number in range(300)]
    pairs = [(SharedMap(), {})]
    for _ in range(60):
        shared, plain = chance.choice(pairs)
        for name in chance.sample(names, chance.choice([0, 1, 70])):
            shared[name] = plain[name] = chance.randrange(3)
        pairs.append((shared.copy(), plain.copy()))
        other, other_plain = chance.choice(pairs)
        assert [other.get(name) for name in names] == [other_plain.get(name) for name in names]
        assert set(shared.differences(other)) == {name for name, _ in plain.items() ^ other_plain.items()}
