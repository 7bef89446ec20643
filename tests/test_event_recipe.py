"""Each step of "How to add an Event" in docs/architecture.md, held against every Event."""

import json
import re
from typing import get_args

import pytest

import hookit_actors
from hookit_actors._model.codec import json_fields
from hookit_actors._model.events import NATIVE_EVENTS
from hookit_actors._model.kinds import KINDS, EventName
from hookit_actors.hosts.agents import _table
from hookit_actors.hosts.agents._client.unanswered import FAILING_CLOSED
from hookit_actors.hosts.agents._common.host import OPTIONAL_EVENTS
from hookit_actors.hosts.agents._server import judging
from hookit_actors.hosts.pi._events import pi_names
from tests.support import ROOT

IN_AGENTS = {event for host in _table.hosts().values() for event in host.events.values()}


def test_each_name_has_a_row_and_a_class():
    assert set(get_args(EventName)) == KINDS.keys() == {*NATIVE_EVENTS, "hook_result"}


@pytest.mark.parametrize("event", NATIVE_EVENTS.values(), ids=NATIVE_EVENTS)
def test_it_is_exported_and_in_the_manual(event):
    assert getattr(hookit_actors, event.__name__) is event
    assert f"`{event.__name__}`" in (ROOT / "docs/api.md").read_text()
    row = re.search(rf"^\| `{event.name}` \|.*", (ROOT / "docs/reference.md").read_text(), re.MULTILINE)[0]
    assert f"| `{KINDS[event.name].fails_as}`" in row
    assert "those" in row or all(f"`{field}`" in row for field in json_fields(event))


@pytest.mark.parametrize("name", NATIVE_EVENTS)
def test_some_host_sends_it(name):
    assert name in IN_AGENTS or pi_names([name])


def test_the_server_has_a_step_for_each_event_of_an_agent():
    assert judging._STEPS.keys() == IN_AGENTS


def test_an_agents_event_that_can_refuse_fails_closed():
    assert FAILING_CLOSED.keys() == {name for name in IN_AGENTS if KINDS[name].fails_as != "report"}


def test_an_event_that_only_reports_asks_for_no_new_setup():
    registered = json.loads((ROOT / "tests/formats/claude-settings-0.2.json").read_text())["hooks"]
    released = {_table.hosts()["claude"].events[native_event] for native_event in registered}
    assert IN_AGENTS - released - FAILING_CLOSED.keys() == OPTIONAL_EVENTS


def test_pis_extension_sends_what_its_engine_process_reads():
    source = (ROOT / "hookit_actors/hosts/pi/extension/events.js").read_text()
    table = source.partition("export const PI_EVENTS")[2].partition("\n};")[0]
    assert set(re.findall(r"^  (\w+):", table, re.MULTILINE)) == set(pi_names(KINDS))
