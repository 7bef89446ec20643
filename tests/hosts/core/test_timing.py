"""The table itself. Each host's own tests run `LATE_MESSAGES` through that host, so none can drift from it."""

import itertools

import pytest

from hookit_actors import AddContext, Catalog, CatalogError, Present, RequestAction
from hookit_actors.hosts._core.timing import Timing, moment_of, timing_of
from tests.hosts.core.late_messages import LATE_MESSAGES
from tests.support import hook


def effect_of(**fields):
    action = {"type": "message", "outcome": "pass", "message": "a note", **fields}
    (only,) = Catalog.from_dict({"local": {"note": hook(action=action)}}).enabled_hooks()
    return RequestAction(hook_ref=only.ref, invocation_id="1", action=only.action)


@pytest.mark.parametrize(("event", "fields", "starts_turn"), LATE_MESSAGES)
def test_which_late_messages_start_a_turn(event, fields, starts_turn):
    assert timing_of(effect_of(**fields), moment_of(event)).starts_turn is starts_turn


def test_every_message_that_a_catalog_takes_has_a_row():
    taken = 0
    ways = itertools.product(["steer", "followUp", "nextTurn"], [{}, {"sendAs": "user"}], [None, True, False])
    for delivery, sender, trigger in ways:
        try:
            effect = effect_of(delivery=delivery, **sender, **({} if trigger is None else {"triggerTurn": trigger}))
        except CatalogError:
            continue
        taken += 1
        assert timing_of(effect, "working").starts_turn is (delivery != "nextTurn")
    assert taken == 10


def test_context_starts_no_turn_and_a_notice_is_not_for_the_model():
    assert timing_of(AddContext(hook_ref="local/a", text="x"), "working") is Timing.NEXT_REQUEST
    assert timing_of(Present(message="x", severity="error"), "working") is None
