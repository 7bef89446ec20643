"""The tables of programs."""

import pytest

from hookit_actors._operations.programs import described
from hookit_actors._operations.programs.description import (
    HOST_ROLES,
    OTHER_ROLES,
    PATH_ROLES,
    RUNNING_ROLES,
    WRITING_ROLES,
    Grammar,
)


def mistakes(name, program):
    grammar = Grammar(name, program, {}, is_parent=False)
    parent = described().get(name.rpartition(" ")[0])
    if " " in name and not parent:
        yield "its parent is not described"
    roles = {role for rule in grammar.options.values() for role in rule.roles}
    for usage in (grammar.usage, *(usage for _, usage in grammar.variants)):
        roles |= {*usage.before, usage.repeated or "text", *usage.after, *usage.option_roles.values()}
    yield from roles - PATH_ROLES - RUNNING_ROLES - HOST_ROLES - OTHER_ROLES
    can_change_files = roles & (WRITING_ROLES | RUNNING_ROLES | {"effect"}) or program.changes_more
    if program.changes == "nothing" and can_change_files:
        yield 'its mark cannot be "nothing"'
    yield from grammar.changes_more - grammar.options.keys()
    listed = Grammar(name, parent, grammar.options, is_parent=True).options if parent else grammar.options
    for options, _ in grammar.variants:
        yield from options - listed.keys()


def test_every_description_uses_known_roles_and_its_own_options():
    found = {name: list(mistakes(name, program)) for name, program in described().items()}
    assert {name: wrong for name, wrong in found.items() if wrong} == {}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"operands": "raed*"}, "raed"),
        ({"when": {"-z": "read*"}}, "-z"),
        ({"options": "-o=write"}, 'its mark cannot be "nothing"'),
        ({"changes": "named", "changes_more": "-z"}, "-z"),
    ],
)
def test_a_mistake_would_be_found(change, said):
    assert list(mistakes("cat", described()["cat"]._replace(**change))) == [said]
