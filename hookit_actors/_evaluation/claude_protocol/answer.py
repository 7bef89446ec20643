"""What a Claude Code hook's exit code and output say, as an Ending.

Claude Code goes on when it does not understand a hook. Here that Hook has given no answer, and so it fails closed.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

import attrs

from hookit_actors._evaluation.changes import read_object
from hookit_actors._evaluation.claude_protocol.stdin import tool_input
from hookit_actors._evaluation.state import Evaluation
from hookit_actors._model import claude_names as names
from hookit_actors._model.events import ToolCall, ToolResult
from hookit_actors._model.jsonvalue import JsonObject, OverLimit, freeze, thaw
from hookit_actors._model.runs import Ending
from hookit_actors._model.text import quoted

_REFUSING_CODE = 2
_DECISIONS = {"allow": "pass", "approve": "pass", "deny": "refuse", "block": "refuse", "ask": "ask"}
_TAKE_PLAIN_CONTEXT = ("session_start", "user_prompt")
_DECISION_KEY = re.compile(r'"(?:permissionDecision|decision)"\s*:\s*"|"continue"\s*:\s*false')
_RESULT_KEYS = ("updatedToolOutput", "updatedMCPToolOutput")


def read_answer(ending: Ending, evaluation: Evaluation) -> Ending:
    """`ending` is that of the current Hook's shell, with stderr alone as its `output`."""
    if ending.code is None:
        return ending
    stdout = ending.stdout.removeprefix("\ufeff").strip()
    if ending.code == _REFUSING_CODE:
        return ending if ending.output.strip() else _with_reason(ending, _reason_in(stdout))
    if ending.code != 0:
        return _no_answer(ending, f"exit code {ending.code}, where Claude Code's protocol has only 0 and 2")
    takes_context = evaluation.event.name in _TAKE_PLAIN_CONTEXT
    # A decision among other text is broken JSON, and must not pass for text that says nothing.
    is_json = stdout.startswith("{") or _DECISION_KEY.search(stdout)
    if not is_json:
        return attrs.evolve(ending, context=stdout if takes_context else "")
    try:
        return _from_reply(ending, _read_reply(stdout), evaluation)
    except (ValueError, OverLimit) as error:
        return _no_answer(ending, str(error))


def _read_reply(stdout: str) -> JsonObject:
    """The reply's members, with those of `hookSpecificOutput` among them. Raises ValueError."""
    reply = read_object(stdout)
    specific = reply.get("hookSpecificOutput") or {}
    if not isinstance(specific, dict):
        raise ValueError("its hookSpecificOutput is not an object")
    return {key: value for members in (reply, specific) for key, value in members.items() if value is not None}


def _from_reply(ending: Ending, reply: JsonObject, evaluation: Evaluation) -> Ending:
    event = evaluation.event
    decisions = {_decision(reply, key) for key in ("permissionDecision", "decision") if key in reply}
    ending = attrs.evolve(ending, notice=_text(reply, "systemMessage") or None)
    if reply.get("continue") is False:
        if event.name == "agent_end":  # It wants the agent to stop, and a failure would make that go on.
            return ending
        decisions.add("refuse")
    if "refuse" in decisions:
        return _with_reason(attrs.evolve(ending, code=_REFUSING_CODE, detail="it refused"), _reason(reply))
    ending = attrs.evolve(ending, offered=_change(reply, evaluation))
    if "ask" in decisions:
        return _with_reason(attrs.evolve(ending, code=_REFUSING_CODE, detail="it asks", asks=True), _reason(reply))
    return attrs.evolve(ending, context=_text(reply, "additionalContext"))


def _decision(reply: JsonObject, key: str) -> str:
    if decision := _DECISIONS.get(_text(reply, key)):
        return decision
    raise ValueError(f"its {key} is {quoted(_text(reply, key))}, and not one of {', '.join(_DECISIONS)}")


def _change(reply: JsonObject, evaluation: Evaluation) -> str | JsonObject | None:
    """The keys for the call's input, or the result's new text. Raises ValueError if the Hook may not give them."""
    event = evaluation.event
    result_key = next((key for key in _RESULT_KEYS if key in reply), None)
    change: str | JsonObject
    if isinstance(event, ToolCall) and "updatedInput" in reply:
        key, output = "updatedInput", "input"
        change = _input_keys(reply[key], event, tool_input(event, evaluation.request))
    elif isinstance(event, ToolResult) and result_key:
        key, output = result_key, "result"
        change = _result_text(reply[key])
    else:
        return None
    if evaluation.turn.hook.output != output:
        raise ValueError(f'it gave {key}, but the Hook lacks "output": "{output}"')
    return change


def _input_keys(updated: Any, call: ToolCall, shown: JsonObject) -> JsonObject:
    """What differs from the input that the script was shown, by the names that Hooks know."""
    if not isinstance(updated, dict):
        raise ValueError("its updatedInput is not an object")
    keys = {key: value for key, value in updated.items() if key not in shown or value != thaw(shown[key])}
    if call.tool_name in names.FILE_TOOLS:
        keys = {names.PATH_FIELD.get(key, key): value for key, value in keys.items()}
    texts = {ours: keys.pop(name) for name, ours in names.EDIT_FIELDS.items() if name in keys}
    if texts:
        match thaw(call.input.get("edits")):
            case [dict(edit)]:
                keys["edits"] = [edit | texts]
            case _:
                raise ValueError("its updatedInput changes the text of a call that is not exactly one edit")
    frozen: JsonObject = freeze(keys)
    return frozen


def _result_text(output: Any) -> str:
    """The reverse of what `tool_response` holds."""
    match output:
        case str():
            return output
        case {"stdout": str(stdout)}:
            return "\n".join(filter(None, [stdout, _text(output, "stderr")]))
        case {"file": {"content": str(content)}}:
            return content
        case list() if all(isinstance(block, dict) for block in output):
            return "\n".join(_text(block, "text") for block in output if "text" in block)
    return json.dumps(output, ensure_ascii=False)


def _reason(reply: JsonObject) -> str:
    keys = ("permissionDecisionReason", "reason", "stopReason", "additionalContext")
    return "\n".join(dict.fromkeys(filter(None, (_text(reply, key) for key in keys))))


def _reason_in(stdout: str) -> str:
    """Many scripts that exit with 2 print their reason on stdout, as text or in a reply."""
    try:
        return _reason(_read_reply(stdout))
    except ValueError:
        return stdout


def _text(reply: Mapping[str, Any], key: str) -> str:
    value = reply.get(key, "")
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _with_reason(ending: Ending, reason: str) -> Ending:
    return attrs.evolve(ending, output=reason, output_is_cut=False) if reason else ending


def _no_answer(ending: Ending, detail: str) -> Ending:
    return attrs.evolve(ending, code=None, cause="error", detail=detail)
