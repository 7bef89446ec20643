"""Sending a harmless call through a registered command, as the agent would."""

import json
import os
import subprocess
from pathlib import Path

from hookit_actors._model.text import quoted
from hookit_actors.hosts.agents._common.host import Host
from hookit_actors.hosts.agents._server.probe import PROBE_ANSWER, PROBE_SESSION
from hookit_actors.hosts.agents._setup.registration import Finding

_SECONDS = 60
_REASON_FIELDS = ("permissionDecisionReason", "reason", "refusal", "agent_message")


def probe(host: Host, command: str, cwd: Path) -> Finding:
    shell_tool = next(name for name, tool in host.tools.items() if tool.name == "bash")
    payload = {
        host.keys.session_id: PROBE_SESSION,
        host.keys.tool_name: shell_tool,
        host.keys.arguments: {"command": "true"},
        "cwd": str(cwd),
    }
    environment = dict(os.environ)
    if host.directory_variable:
        environment[host.directory_variable] = str(cwd)
    advice = f"Run `hookit setup {host.name}`."
    try:
        done = subprocess.run(
            command,
            shell=True,
            cwd=cwd,
            env=environment,
            input=json.dumps(payload).encode(),
            capture_output=True,
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return Finding("answers", "problem", f"The registered command gave no answer in {_SECONDS} s. {advice}")
    output = done.stdout.decode(errors="replace")
    if done.returncode == 0 and output.startswith("{") and PROBE_ANSWER in output:
        return Finding("answers", "ok", "A harmless call is answered")
    if reason := _reason_in(output):
        return Finding("answers", "problem", f"A harmless call is refused: {reason}")
    said = quoted(output + done.stderr.decode(errors="replace"), limit=300)
    return Finding("answers", "problem", f"The registered command answers a harmless call with {said}. {advice}")


def _reason_in(output: str) -> str | None:
    try:
        reply = json.loads(output)
        reply |= reply.get("hookSpecificOutput", {})
    except (ValueError, TypeError, AttributeError):
        return None
    reason = next(filter(None, map(reply.get, _REASON_FIELDS)), None)
    return " ".join(reason.partition(": ")[2].split("\n")) if isinstance(reason, str) else None
