"""Examples of `onFail`, `output` and `redact`, and of the Events around a session and a prompt."""

import json
import shlex

import pytest

from hookit_actors import (
    AddContext,
    AgentEnd,
    CatalogError,
    Decision,
    Engine,
    Event,
    EventError,
    HookActor,
    Outcome,
    Plan,
    SessionBeforeCompact,
    SessionEnd,
    SessionStart,
    ToolCall,
    ToolResult,
    TurnEnd,
    UserPrompt,
)
from tests.support import CALL, catalog, codes, effects, hook, rows

MIB = 2**20
IMAGE = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
RUNAWAY = "(a+)+$"
WITHHELD = "[withheld, since it could not be redacted]"


def prints(text, event="tool_call", **more):
    return hook(f"printf %s {shlex.quote(text)}", event, **more)


def rewrites(keys, **more):
    return prints(json.dumps(keys), output="input", **more)


def redacts(*patterns, **more):
    return hook(None, "tool_result", redact=list(patterns), **more)


def gives(event="tool_call", output=None, **given):
    entry = hook(None, event, actor="gives", **{"with": given})
    return {**entry, "output": output} if output else entry


def result(content, **more):
    return ToolResult("read", {}, content, **more)


def new_text(outcome):
    assert outcome.native.changed
    return outcome.native.patch.content[0]["text"]


def contexts(outcome):
    return [effect.text for effect in outcome.effects if isinstance(effect, AddContext)]


class Gives(HookActor):
    def decide(self, invocation):
        return Decision.ok(**invocation.options)


class NamesEarlier(HookActor):
    def decide(self, invocation):
        return Decision.ok(context=" ".join(each.hook_ref for each in invocation.earlier))


@pytest.fixture(scope="module")
def shared_engine():
    with Engine(actors={"gives": Gives, "names-earlier": NamesEarlier}) as engine:
        yield engine


@pytest.fixture
def judge(shared_engine, tmp_path):
    def judge(event, required=None, context=None, **entries):
        house = catalog(**required) if required else None
        with shared_engine.session(catalog(**entries), cwd=tmp_path, required=house) as session:
            outcome = session.evaluate(event, context=context)
        assert Outcome.from_dict(json.loads(json.dumps(outcome.to_dict()))) == outcome
        return outcome

    return judge


class TestOnFail:
    def test_several_hooks_ask_as_one(self, judge):
        outcome = judge(CALL, a=hook("false", onFail="ask"), b=hook("exit 4", onFail="ask"))
        assert (outcome.native.outcome, outcome.native.ask, outcome.native.input) == ("block", True, None)
        assert "local/a" in outcome.native.reason
        assert "local/b" in outcome.native.reason

    @pytest.mark.parametrize("on_fail", ["warn", "log"])
    def test_a_failure_that_is_not_enforced_leaves_the_question(self, judge, on_fail):
        outcome = judge(CALL, a=hook("false", onFail="ask"), b=hook("kill -9 $$", onFail=on_fail))
        assert outcome.native.ask
        assert "local/b" not in outcome.native.reason

    def test_nobody_is_asked_for_a_hook_whose_precondition_gave_no_answer(self, judge):
        outcome = judge(CALL, a=hook("false", onFail="ask", when="kill -9 $$"))
        assert (outcome.native.outcome, outcome.native.ask) == ("block", False)

    def test_reactive_hooks_hear_of_a_question(self, judge):
        outcome = judge(CALL, a=hook("false", onFail="ask"), r=hook("true", "hook_result", filter={"outcome": "block"}))
        assert rows(outcome) == ["a failed", "r ok <a"]

    @pytest.mark.parametrize(
        ("event", "reaches_the_model"),
        [
            *[(event, True) for event in (CALL, result(""), SessionStart("new"), UserPrompt("hello"))],
            *[(event, False) for event in (TurnEnd(0), AgentEnd(), SessionBeforeCompact("auto"), SessionEnd())],
        ],
    )
    def test_a_warning(self, judge, event, reaches_the_model):
        outcome = judge(event, a=hook("false", event.name, onFail="warn", description="Mind the oven"))
        assert outcome.passed
        assert effects(outcome) == (["add-context", "present"] if reaches_the_model else ["present"])
        assert outcome.effects[-1].severity == "warning"
        assert all("Mind the oven" in text for text in [outcome.effects[-1].message, *contexts(outcome)])

    def test_a_logged_failure_keeps_its_result_and_has_no_effect(self, judge):
        outcome = judge(result(""), a=hook("kill -9 $$", "tool_result", onFail="log"))
        [logged] = outcome.results
        assert (logged.outcome, logged.code, logged.cause, logged.enforced) == ("patch", None, "signal", False)
        assert (outcome.passed, outcome.effects) == (True, ())

    @pytest.mark.parametrize("on_fail", ["warn", "log"])
    def test_a_pass_is_as_ever(self, judge, on_fail):
        action = {"type": "interrupt", "outcome": "pass"}
        outcome = judge(CALL, a=hook(onFail=on_fail, action=action), r=hook("true", "hook_result"))
        assert rows(outcome) == ["a ok", "a interrupt", "r ok <a"]
        assert "enforced" not in outcome.to_dict()["results"][0]

    @pytest.mark.parametrize(("on_fail", "shown"), [("warn", ["present"]), ("log", [])])
    def test_a_reactive_hook_can_be_tried_out_too(self, judge, on_fail, shown):
        outcome = judge(CALL, a=hook(), r=hook("false", "hook_result", onFail=on_fail))
        assert [each.outcome for each in outcome.event_outcomes] == ["pass", "pass"]
        assert effects(outcome) == shown

    def test_an_actor_is_shown_only_passes_and_failures_that_enforce(self, judge):
        failing = {on_fail: hook("false", onFail=on_fail) for on_fail in ("ask", "warn", "log", "enforce")}
        last = hook(None, actor="names-earlier", output="context")
        outcome = judge(CALL, passing=hook(onFail="log"), **failing, last=last)
        assert contexts(outcome)[-1] == "local/passing local/enforce"


class TestContext:
    @pytest.mark.parametrize("event", [CALL, result(""), SessionStart("resume"), UserPrompt("hello")])
    def test_it_is_stdout_less_one_newline(self, judge, event):
        outcome = judge(event, a=prints(" one\ntwo\n\n", event.name, output="context"))
        assert outcome.passed
        assert outcome.to_dict()["effects"] == [{"type": "add-context", "hookRef": "local/a", "text": " one\ntwo\n"}]

    def test_a_failing_shell_gives_none(self, judge):
        assert judge(CALL, a=hook("echo text; exit 1", output="context", onFail="log")).effects == ()

    def test_it_is_cut_past_10000_characters(self, judge):
        assert contexts(judge(CALL, a=prints("é" * 10_000, output="context"))) == ["é" * 10_000]
        for entry in (prints("é" * 10_001, output="context"), gives(output="context", context="é" * 10_001)):
            assert contexts(judge(CALL, a=entry)) == ["é" * 10_000 + "\n[cut at 10,000 characters]"]

    def test_a_flood_is_only_cut(self, judge):
        outcome = judge(CALL, a=hook(f"yes | head -c {3 * MIB}", output="context"))
        assert outcome.passed
        assert contexts(outcome)[0].startswith("y\n" * 5000 + "\n[cut")


class TestInput:
    def test_keys_replace_the_inputs_whole_and_the_reason_shows_it(self, judge):
        call = ToolCall("edit", {"path": "a", "options": {"x": 1, "y": 2}})
        native = judge(call, a=rewrites({"options": {"x": 3}, "more": None})).to_dict()["eventOutcomes"][0]
        assert native["input"] == {"path": "a", "options": {"x": 3}, "more": None}
        assert (native["outcome"], native["changed"]) == ("block", True)
        assert '{"path":"a","options":{"x":3},"more":null}' in native["reason"]

    @pytest.mark.parametrize("stdout", ["", "\n", "{}", '{"command": "ls"}'])
    def test_nothing_new_is_a_pass(self, judge, stdout):
        outcome = judge(CALL, a=prints(stdout, output="input"))
        assert (outcome.passed, outcome.native.changed, codes(outcome)) == (True, False, [0])

    def test_a_change_that_is_taken_back_is_none(self, judge):
        assert judge(CALL, a=rewrites({"command": "pwd"}), b=rewrites({"command": "ls"})).passed

    @pytest.mark.parametrize(("old", "new"), [(1, True), (False, 0), ([1], [True]), ({"a": 0}, {"a": False})])
    def test_true_is_not_1(self, judge, old, new):
        outcome = judge(ToolCall("set", {"value": old}), a=rewrites({"value": new}))
        assert json.dumps(outcome.plan(can_rewrite=True).input) == json.dumps({"value": new})

    @pytest.mark.parametrize("stdout", ["[]", "null", '"ls"', "{} {}", " ", '{"n": NaN}', '{"n": 1e999}'])
    def test_anything_but_an_object_is_an_error(self, judge, stdout):
        outcome = judge(CALL, a=prints(stdout, output="input"))
        assert (codes(outcome), outcome.native.outcome, outcome.native.changed) == (["error"], "block", False)

    def test_each_hook_meets_the_call_as_the_one_before_left_it(self, judge):
        outcome = judge(
            CALL,
            shown=hook('echo "$PI_TOOL_INPUT"; cat', stdin=True, output="context"),
            first=rewrites({"command": "pwd"}),
            stale=rewrites({"command": "stale"}, match={"runs": "ls"}),
            second=rewrites({"timeout": 9}, match={"runs": "pwd"}),
        )
        assert rows(outcome) == ["first ok", "second ok", "shown ok"]
        variable, stdin = contexts(outcome)[0].splitlines()
        assert json.loads(variable) == json.loads(stdin)["input"] == {"command": "pwd", "timeout": 9}

    def test_a_hook_that_fails_changes_nothing_for_later_ones(self, judge):
        failing = hook("""echo '{"command": "pwd"}'; exit 3""", output="input")
        outcome = judge(CALL, a=failing, b=hook(match={"runs": "ls"}))
        assert (codes(outcome), outcome.native.input) == ([3, 0], None)

    def test_a_question_carries_the_changed_input(self, judge):
        native = judge(CALL, a=hook("false", onFail="ask"), b=rewrites({"command": "pwd"})).native
        assert (native.ask, native.changed, native.input) == (True, False, {"command": "pwd"})
        assert "pwd" in native.reason

    def test_a_change_nested_too_deep_fails(self, judge):
        nested = '{"a":' * 300 + "1" + "}" * 300
        assert codes(judge(CALL, a=prints(nested, output="input"))) == ["error"]

    def test_the_size_limit_is_on_the_whole_changed_event(self, judge):
        call = ToolCall("write", {"content": "x" * (31 * MIB)})
        outcome = judge(call, a=gives(output="input", input={"more": "y" * (2 * MIB)}))
        assert codes(outcome) == ["error"]
        assert "32 MiB" in outcome.native.reason
        assert judge(call, a=gives(output="input", input={"content": "y" * (2 * MIB)})).native.changed

    def test_what_a_change_replaces_no_longer_counts_toward_the_limit(self, judge):
        call = ToolCall("edit", {"edits": [{"newText": "x" * (31 * MIB)}]})
        assert judge(call, a=gives(output="input", input={"edits": [{"newText": "y" * (2 * MIB)}]})).native.changed


class TestResult:
    @pytest.mark.parametrize("is_error", [False, True])
    def test_the_patch_keeps_other_blocks_and_the_tools_own_error_flag(self, judge, is_error):
        blocks = [{"type": "text", "text": "private"}, IMAGE, {"type": "text", "text": "words"}]
        outcome = judge(result(blocks, is_error=is_error), a=prints("fresh\n", "tool_result", output="result"))
        native = outcome.to_dict()["eventOutcomes"][0]
        assert native["patch"] == {"content": [{"type": "text", "text": "fresh"}, IMAGE], "isError": is_error}
        assert "local/a" in native["reason"]
        assert not any(word in native["reason"] for word in ("private", "words", "fresh"))

    def test_the_same_text_is_a_pass(self, judge):
        assert judge(result("same"), a=prints("same", "tool_result", output="result")).passed

    def test_a_shell_that_prints_nothing_empties_it(self, judge):
        assert new_text(judge(result("private"), a=hook("true", "tool_result", output="result"))) == ""

    def test_a_text_past_the_size_limit_withholds_the_result(self, judge):
        outcome = judge(result("private"), a=hook(f"yes | head -c {33 * MIB}", "tool_result", output="result"))
        assert (codes(outcome), outcome.native.changed, outcome.native.patch.is_error) == (["error"], False, True)

    def test_no_change_is_offered_beside_a_failure(self, judge):
        outcome = judge(result("private words"), a=redacts("private"), b=hook("false", "tool_result"))
        assert (outcome.native.changed, outcome.native.patch.is_error) == (False, True)
        assert "words" not in json.dumps(outcome.to_dict())


class TestRedact:
    @pytest.mark.parametrize(
        ("first", "second", "text", "left"),
        [
            ("x*", "y", "axxb", "a[redacted]b"),
            ("abc", "cde", "-abcde-", "-[redacted]-"),
            ("b", "abc", "abc", "[redacted]"),
            ("a", "b", "ab", "[redacted][redacted]"),
            ("user", "(?<=user=)\\w+", "user=oven", "[redacted]=[redacted]"),
            ("key", "red", "key", "[redacted]"),
            ("(?i:key)", "😀", "é😀 KEY", "é[redacted] [redacted]"),
        ],
    )
    def test_consecutive_hooks_search_the_same_text(self, judge, first, second, text, left):
        assert new_text(judge(result(text), a=redacts(first), b=redacts(second))) == left
        assert new_text(judge(result(text), a=redacts(first, second))) == left

    def test_a_new_result_between_them_is_searched_afresh(self, judge):
        between = hook('echo "$PI_TOOL_RESULT two"', "tool_result", output="result")
        outcome = judge(result("one"), a=redacts("one"), b=between, c=redacts("two"))
        assert new_text(outcome) == "[redacted] [redacted]"

    def test_a_session_cannot_probe_what_a_required_hook_took_out(self, judge):
        probes = {"a": redacts("A(?=.*key1)"), "b": redacts("B", match={"result": "key1"})}
        assert new_text(judge(result("A B key12"), {"house": redacts("key\\d+")}, **probes)) == "A B [redacted]"

    def test_no_match_is_a_pass(self, judge):
        outcome = judge(result("plain"), a=redacts("key"))
        assert (outcome.passed, codes(outcome)) == (True, [0])

    def test_a_search_that_cannot_finish_withholds_the_result(self, judge):
        outcome = judge(result("a" * 50 + "!"), a=redacts(RUNAWAY))
        assert (codes(outcome), outcome.native.changed) == (["timeout"], False)
        assert "aaa" not in json.dumps(outcome.to_dict())

    def test_context_and_warnings_are_cleaned_whatever_the_hooks_filter(self, judge):
        outcome = judge(
            CALL,
            a=redacts("key\\d+", filter={"toolName": "^never$"}),
            b=prints("b key12", output="context"),
            c=gives(output="context", context="c key12"),
            d=hook("echo d key12 >&2; exit 1", onFail="warn", showOutput=True),
        )
        assert [text.splitlines()[-1] for text in contexts(outcome)] == [f"{name} [redacted]" for name in "bcd"]
        assert "key12" not in json.dumps(outcome.to_dict())

    def test_a_reactive_hooks_output_is_cleaned(self, judge):
        reactive = hook("echo key12; exit 1", "hook_result", showOutput=True)
        outcome = judge(CALL, a=redacts("key\\d+"), b=hook(), r=reactive)
        assert outcome.effects[0].message.endswith("\n[redacted]")

    def test_a_hook_that_is_not_enabled_cleans_nothing(self, judge):
        outcome = judge(CALL, a=redacts("key\\d+", default=False), b=prints("key12", output="context"))
        assert contexts(outcome) == ["key12"]

    def test_cleaning_comes_before_the_cut(self, judge):
        secret = "<" + "7" * 12_000 + ">"
        outcome = judge(
            CALL,
            a=redacts("<\\d+>"),
            b=prints(f"{secret} after", output="context"),
            c=hook(f"echo 'before {secret}'; exit 1", showOutput=True),
        )
        assert contexts(outcome) == ["[redacted] after"]
        assert outcome.native.reason.endswith("\nbefore [redacted]")

    def test_text_that_cannot_be_cleaned_is_withheld(self, judge):
        outcome = judge(CALL, a=redacts(RUNAWAY), b=prints("a" * 50 + "!", output="context"))
        assert (outcome.passed, contexts(outcome)) == (True, [WITHHELD])

    def test_so_is_output_too_long_to_keep_whole(self, judge):
        outcome = judge(CALL, a=redacts("key"), b=hook(f"yes | head -c {2 * MIB}; exit 1", showOutput=True))
        assert outcome.native.reason.endswith(WITHHELD)

    def test_a_sessions_patterns_never_touch_a_required_hooks_text(self, judge):
        required = {"house": redacts("one"), "rules": prints("one two", output="context")}
        outcome = judge(CALL, required, a=redacts("two"), b=prints("one two", output="context"))
        assert contexts(outcome) == ["[redacted] two", "[redacted] [redacted]"]


class TestOrder:
    def test_of_a_call(self, judge):
        required = {"their-judge": hook(), "their-change": hook(output="input")}
        outcome = judge(CALL, required, judge=hook(), change=hook(output="input"))
        assert rows(outcome) == ["change ok", "their-change ok", "their-judge ok", "judge ok"]

    def test_of_a_result(self, judge):
        required = {"their-judge": hook("true", "tool_result"), "their-change": redacts("a")}
        outcome = judge(result(""), required, judge=hook("true", "tool_result"), change=redacts("b"))
        assert rows(outcome) == ["their-change ok", "their-judge ok", "change ok", "judge ok"]


class TestHookActors:
    def test_they_give_what_a_shell_does(self, judge):
        assert contexts(judge(CALL, a=gives(output="context", context="text\n"))) == ["text\n"]
        assert judge(CALL, a=gives(output="input", input={"n": 1})).native.input == {"command": "ls", "n": 1}
        assert new_text(judge(result("old"), a=gives("tool_result", "result", result=""))) == ""

    @pytest.mark.parametrize(("event", "output"), [(CALL, "context"), (CALL, "input"), (result("old"), "result")])
    def test_a_plain_ok_gives_nothing(self, judge, event, output):
        outcome = judge(event, a=gives(event.name, output))
        assert (outcome.passed, outcome.effects, codes(outcome)) == (True, (), [0])

    @pytest.mark.parametrize("output", [None, "context"])
    def test_an_output_that_the_hook_does_not_declare_is_an_error(self, judge, output):
        outcome = judge(CALL, a=gives(output=output, input={"command": "pwd"}))
        assert (codes(outcome), outcome.native.input) == (["error"], None)
        assert '"output": "input"' in outcome.native.reason

    @pytest.mark.parametrize("given", [{"input": "ls"}, {"context": 1}, {"result": ["a"]}])
    def test_so_is_one_of_the_wrong_type(self, judge, given):
        [output] = given
        event = result("") if output == "result" else CALL
        assert codes(judge(event, a=gives(event.name, output, **given))) == ["error"]


class TestPlan:
    @pytest.mark.parametrize(
        ("names", "steps"),
        [
            # For a host that can do neither, can only ask, can only rewrite, and can do both.
            ("", "proceed proceed proceed proceed"),
            ("blocks", "refuse refuse refuse refuse"),
            ("asks", "refuse ask refuse ask"),
            ("changes", "refuse refuse proceed proceed"),
            ("changes asks", "refuse refuse refuse ask"),
            ("changes asks blocks", "refuse refuse refuse refuse"),
        ],
    )
    def test_of_a_call(self, judge, names, steps):
        entries = {"blocks": hook("false"), "asks": hook("false", onFail="ask"), "changes": rewrites({"n": [1]})}
        outcome = judge(CALL, tells=prints("note", output="context"), **{name: entries[name] for name in names.split()})
        plans = [outcome.plan(can_ask=ask, can_rewrite=rewrite) for rewrite in (False, True) for ask in (False, True)]
        for plan, step in zip(plans, steps.split(), strict=True):
            reason = None if step == "proceed" else outcome.native.reason
            new_input = {"command": "ls", "n": [1]} if "changes" in names and step != "refuse" else None
            assert plan == Plan(step=step, reason=reason, input=new_input, context=("note",))

    def test_of_a_result(self, judge):
        changed = judge(result("key"), a=redacts("key"))
        assert changed.plan() == Plan(step="proceed", result=changed.native.patch)
        withheld = judge(result("key"), a=hook("false", "tool_result"))
        assert withheld.plan() == Plan(step="refuse", reason=withheld.native.reason, result=withheld.native.patch)


class TestEvents:
    @pytest.mark.parametrize(
        ("fields", "fails_as", "shown"),
        [
            ({"event": "session_start", "reason": "compact"}, "report", ["present"]),
            ({"event": "user_prompt", "prompt": "hello"}, "block", []),
            ({"event": "session_before_compact", "reason": "auto"}, "cancel", []),
            ({"event": "session_end"}, "report", ["present"]),
        ],
    )
    def test_a_filter_and_a_command_see_every_field(self, judge, tmp_path, fields, fails_as, shown):
        entry = hook('echo "$PI_EVENT_PAYLOAD" > payload; exit 1', fields["event"], filter=fields)
        outcome = judge(Event.from_dict(fields), a=entry)
        assert (outcome.native.outcome, effects(outcome)) == (fails_as, shown)
        assert json.loads((tmp_path / "payload").read_text()) == fields

    def test_the_reason_for_blocking_a_prompt_does_not_hold_it(self, judge):
        assert "key12" not in judge(UserPrompt("key12"), a=hook("false", "user_prompt")).native.reason

    @pytest.mark.parametrize("kind", [SessionStart, SessionBeforeCompact])
    def test_an_unknown_reason_is_refused(self, kind):
        with pytest.raises(EventError, match="reason"):
            kind("later")

    def test_relative_paths_start_at_the_contexts_cwd(self, judge, tmp_path):
        entry = hook('echo "$@" "$PWD"', match={"reads": "*.txt"}, output="context")
        outcome = judge(ToolCall("read", {"path": "a.txt"}), context={"cwd": str(tmp_path / "sub")}, a=entry)
        assert contexts(outcome) == [f"{tmp_path}/sub/a.txt {tmp_path}"]


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (hook(onFail="wran"), 'did you mean "warn"'),
        (hook(onFail="ask", action={"type": "interrupt", "outcome": "block"}), "takes no action"),
        (hook(event="user_prompt", onFail="ask"), "for tool_call Hooks only"),
        (hook(output="input", onFail="enforce"), "onFail: a Hook that changes"),
        (hook(event="tool_result", output="result", onFail="warn"), "onFail: a Hook that changes"),
        (redacts("a", onFail="log"), "onFail: a Hook that changes"),
        (hook(event="agent_end", output="context"), "tool_call, tool_result, session_start, user_prompt"),
        (hook(event="tool_result", output="input"), "for Hooks of tool_call"),
        (hook(None, output="context", action={"type": "interrupt", "outcome": "pass"}), "there is neither"),
        (hook(None, redact=["a"]), "for tool_result Hooks only"),
        (redacts("a", actor="budget"), 'cannot also have "actor"'),
        (redacts("a", output="result"), 'cannot also have "output"'),
        (hook(":", "tool_result", redact=["a"]), 'cannot also have "shell"'),
        (redacts("("), "not a JavaScript regular expression"),
        (redacts(), "redact"),
        (hook(None, "tool_result", redact="a"), "redact"),
    ],
)
def test_catalog_errors(entry, words):
    with pytest.raises(CatalogError) as raised:
        catalog(a=entry)
    assert words in str(raised.value)
