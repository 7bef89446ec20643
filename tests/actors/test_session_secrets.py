"""Any HookActor can have a session hide values."""

import pickle

import pytest

from hookit_actors import AgentEnd, Decision, Engine, EngineError, HookActor, Observer
from hookit_actors.testing import make_invocation
from tests.support import catalog, hook


class Vault(HookActor):
    def session_opened(self, invocation):
        invocation.add_secrets([f"pin-of-{invocation.session_id}"])

    def decide(self, invocation):
        return Decision.ok()


HOOKS = {
    "vault": hook(None, actor="vault"),
    "tests": hook("echo pin-of-ada pin-of-bob; false", event="agent_end", showOutput=True),
}


def test_they_are_hidden_in_that_sessions_output_and_records():
    records = []

    class Keeper(Observer):
        def observe(self, record):
            records.append(record)

    with Engine(actors={"vault": Vault}, observers=[Keeper]) as engine:
        engine.session(catalog(**HOOKS), id="bob")
        outcome = engine.session(catalog(**HOOKS), id="ada").evaluate(AgentEnd())
    assert "[redacted] pin-of-bob" in outcome.effects[0].message
    for record in (records[0], pickle.loads(pickle.dumps(records[0]))):
        assert record.redact("pin-of-ada pin-of-bob") == "[redacted] pin-of-bob"


def test_an_actor_that_a_reload_brings_hears_of_the_session():
    with Engine(actors={"vault": Vault}) as engine:
        session = engine.session(catalog(), id="ada")
        session.reload(catalog(**HOOKS))
        assert "[redacted] pin-of-bob" in session.evaluate(AgentEnd()).effects[0].message


def test_values_that_overlap_leave_no_part_of_either():
    invocation = make_invocation()
    invocation.add_secrets(["abcd", "cdef"])
    assert invocation.redact(r"1 abcdef 2 \u0061bcd") == "1 [redacted] 2 [redacted]"


@pytest.mark.parametrize("values", ["one string", [""], [7]])
def test_anything_but_a_list_of_texts_is_refused(values):
    with pytest.raises(EngineError, match="list of strings"):
        make_invocation().add_secrets(values)
