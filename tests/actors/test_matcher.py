"""`match` in the Engine. What each key means is tested with the Operations."""

import os
import pickle

import pytest

from hookit_actors import Decision, Engine, HookActor, Limits, ToolCall, ToolResult
from hookit_actors._actors.matcher import Matcher
from hookit_actors.testing import make_invocation
from tests.support import catalog, children, codes, hook

FORCE = hook("false", match={"runs": "git push", "flags": "-f"})
SECRET = hook("false", match={"reads": ".env"})


def bash(command):
    return ToolCall("bash", {"command": command})


def test_a_short_script_needs_no_worker_and_a_long_one_is_judged_the_same(session_of):
    session = session_of(a=FORCE)
    assert [codes(session.evaluate(bash(each))) for each in ("git push", "git push -f")] == [[], [1]]
    assert children(os.getpid(), " worker_process ") == []
    heredoc = "cat > notes <<'E'\n" + "git push -f\n" * 300_000 + "E\n"
    assert [codes(session.evaluate(bash(heredoc + each))) for each in ("git push", "git push -f")] == [[], [1]]


def test_past_a_limit_only_the_hooks_with_match_whose_filter_holds_fail(session_of):
    elsewhere = FORCE | {"filter": {"toolName": "^other$"}}
    outcome = session_of(a=FORCE, b=hook(), c=SECRET, d=elsewhere).evaluate(bash("ls;" * 10_001))
    assert codes(outcome) == ["error", 0, "error"]
    assert "10,000" in outcome.native.reason


@pytest.mark.slow
def test_a_runaway_pattern_fails_its_own_hook_alone(session_of):
    runaway = hook("false", match={"text": "^ls (a+)+$"}, onFail="log")
    outcome = session_of(a=SECRET, b=runaway, c=FORCE).evaluate(bash("ls " + "a" * 50 + "!; cat x; #" + "x" * 5000))
    assert (outcome.passed, codes(outcome)) == (True, ["timeout"])


def test_a_data_only_catalog_learns_nothing_of_the_disk_but_required_hooks_do(engine, tmp_path):
    (tmp_path / ".env").touch()
    (tmp_path / "link").symlink_to(".env")
    session = engine.session(
        catalog(own=SECRET), required=catalog(house=SECRET), cwd=tmp_path, limits=Limits(shell=False)
    )
    for command, refs in [("cat link", ["house"]), ("cat .e*", ["house"]), ("cat .env", ["house", "own"])]:
        assert [result.hook_ref for result in session.evaluate(bash(command)).results] == [f"local/{r}" for r in refs]


def test_paths_start_at_the_calls_directory_and_lists_at_the_project_and_the_sessions_home(engine, tmp_path):
    (tmp_path / "src").mkdir()
    logged = hook('printf "%s\\n" "$@" >> log', when='test -n "$1"', match={"writes": ["./docs/*", "~/notes"]})
    session = engine.session(catalog(a=logged), cwd=tmp_path / "src", project=tmp_path, env={"HOME": "/nobody"})
    session.evaluate(bash("touch docs/no ../docs/a ~/notes"))
    session.evaluate(bash("touch b"), context={"cwd": "../docs"})
    assert (tmp_path / "src/log").read_text().split() == [f"{tmp_path}/docs/a", "/nobody/notes", f"{tmp_path}/docs/b"]


def test_a_large_result_is_searched_in_a_worker(session_of):
    session = session_of(
        a=hook("false", "tool_result", match={"result": "tok(e+)n"}),
        b=hook("false", "tool_result", match={"result": "x{9}\\d"}),
    )
    assert codes(session.evaluate(ToolResult("read", {}, "tok x" * 500_000 + "token"))) == [1]


@pytest.mark.parametrize("step", [0, 1])
def test_a_fault_in_the_matcher_fails_the_event_closed(session_of, monkeypatch, step):
    handle, steps = Matcher.handle, iter(range(9))
    monkeypatch.setattr(Matcher, "handle", lambda *given: 1 / 0 if next(steps) == step else handle(*given))
    assert "internal error in the Matcher" in session_of(a=SECRET).evaluate(bash("cat not*")).native.reason


class Lists(HookActor):
    def decide(self, invocation):
        return Decision.fail(" ".join(path for each in invocation.operations for path in each.reads))


def test_an_actor_gets_the_operations_and_after_the_first_time_they_are_read_ahead(tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to("target")
    with Engine(actors={"lists": Lists}) as engine:
        session = engine.session(catalog(a=hook(None, actor="lists")), cwd=tmp_path)
        expected = f"({tmp_path}/link {tmp_path}/target)"
        assert expected in session.evaluate(bash("cat link")).native.reason
        monkeypatch.delattr("hookit_actors._actors.extensions.operations_reader.read_operations_now")
        assert expected in session.evaluate(bash("cat link")).native.reason
        outcome = session.evaluate(bash("ls;" * 10_001))
        assert (codes(outcome), "10,000" in outcome.native.reason) == (["error"], True)


def test_an_invocation_reads_its_operations_with_no_engine():
    invocation = pickle.loads(pickle.dumps(make_invocation(bash("sudo rm /a"))))
    assert [(each.program, each.deletes) for each in invocation.operations] == [("sudo", ()), ("rm", ("/a",))]
