"""The Precondition stage."""

import logging

from tests.support import CALL, catalog, codes, hook


def test_a_quietly_missing_program_in_when_warns_once_per_hook_and_session(session_of, caplog):
    entries = {"a": hook("false", when="no-such-program 2>/dev/null"), "b": hook(when="exit 1")}
    for session in (session_of(**entries) for _ in range(2)):
        assert all(session.evaluate(CALL).passed for _ in range(3))
    assert [(record.levelno, "local/a" in record.message) for record in caplog.records] == [(logging.WARNING, True)] * 2


def test_behind_a_prefix_a_when_whose_program_is_missing_fails_closed(engine):
    session = engine.session(catalog(a=hook("false", when="command -v no-such-tool")), command_prefix=["/usr/bin/env"])
    assert codes(session.evaluate(CALL)) == ["not-started"]
