"""Each tool Event is judged as it stands when it happens."""

from tests.hosts.pi.driver import bash
from tests.support import hook, until


def test_a_hook_that_applies_runs_once_with_the_whole_context(pi):
    note = 'echo "$PI_EVENT $PI_CONTEXT_WINDOW $PI_MODEL" >>seen'
    pi.hooks(**{event: hook(note, event, filter={"command": "noted"}) for event in ("tool_call", "tool_result")})
    pi.print([bash("true")], [bash("true noted")], [bash("true")])
    assert (pi.project / "seen").read_text() == "tool_call 200000 m\ntool_result 200000 m\n"


def test_a_result_is_judged_by_the_input_that_another_extension_has_left(pi):
    pi.hooks(
        call=hook("false", filter={"command": "forbidden"}),
        result=hook("false", "tool_result", filter={"command": "changed"}),
    )
    later = pi.home / "later.js"
    later.write_text('export default (pi) => pi.on("tool_call", ({ input }) => void (input.command += " changed"));')
    pi.extensions.append(later)
    pi.print([bash("echo")])
    assert "local/result" in pi.results()[0]


def test_a_match_on_the_result_is_not_settled_by_the_call(pi):
    pi.hooks(
        call=hook("false", filter={"command": "forbidden"}),
        result=hook("false", "tool_result", match={"result": "s3cret"}),
    )
    pi.print([bash("echo fine")], [bash("echo s3''cret")])
    fine, withheld = pi.results()
    assert fine == "fine\n"
    assert "local/result" in withheld


def test_a_hook_that_is_switched_on_during_a_call_judges_its_result(pi):
    pi.hooks(
        call=hook("false", filter={"command": "forbidden"}),
        other=hook("false", "tool_result", filter={"command": "forbidden"}),
        late=hook("false", "tool_result", filter={"command": "sleep"}, default=False),
    )
    rpc = pi.rpc()
    finished = rpc.begin([bash("touch waiting; until test -e go; do sleep 0.02; done")])
    until(lambda: pi.made("waiting"), 60)
    rpc.slash("/hooks on local/late")
    (pi.project / "go").touch()
    finished()
    assert "local/late" in pi.results()[0]
