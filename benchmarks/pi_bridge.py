"""What the bridge adds to a tool call that no Hook matches, inside the real Pi, next to one Node `exec`.

    tests/hosts/pi/install
    python -m benchmarks.pi_bridge [--tiny]

Pi calls extensions in order, so a probe on either side of ours times all that it does for a call: `tool_call`,
`tool_result` and the two notices of the Execution Wave. The same Pi process runs `exec("true")`, which is how HooKit
runs a Hook, after every call. The calls alternate between two tools:

- `other_tool`: no Hook's `toolName` admits it.
- `filter_miss`: Hooks of both Events admit the tool, and their patterns miss its input.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from benchmarks.measuring import percentiles
from hookit_actors.hosts.pi._launcher import standalone

_INSTALLED = Path(__file__).parents[1] / ".venv" / "pi"
_PI = [_INSTALLED / "bin" / "node", _INSTALLED / "node_modules" / ".bin" / "pi"]
_TOOLS = ("other_tool", "filter_miss")
_HOOKS_PER_EVENT = 10
_EVENTS = '["tool_execution_start", "tool_call", "tool_result", "tool_execution_end"]'

_BEFORE = f"""
export default (pi) => {{
  for (const name of {_EVENTS}) pi.on(name, () => void (globalThis.entered = performance.now()));
}};
"""

_AFTER = f"""
import {{ exec }} from "node:child_process";
import {{ writeFileSync }} from "node:fs";
import {{ promisify }} from "node:util";
import {{ fauxAssistantMessage, fauxProvider, fauxToolCall }} from "@earendil-works/pi-ai";

export default (pi) => {{
  const tools = {json.dumps(_TOOLS)};
  const samples = Object.fromEntries(["exec", ...tools].map((name) => [name, []]));
  let spent = 0;
  for (const name of {_EVENTS}) pi.on(name, () => void (spent += performance.now() - globalThis.entered));
  pi.on("tool_execution_end", async ({{ toolName, isError }}) => {{
    if (!isError) samples[toolName].push(spent);
    spent = 0;
    const start = performance.now();
    await promisify(exec)("true");
    samples.exec.push(performance.now() - start);
  }});
  pi.on("agent_end", () => writeFileSync("samples.json", JSON.stringify(samples)));

  const parameters = {{ type: "object", properties: {{ command: {{ type: "string" }} }} }};
  const execute = async () => ({{ content: [{{ type: "text", text: "a line\\n".repeat(20) }}], details: {{}} }});
  for (const name of tools) pi.registerTool({{ name, label: name, description: name, parameters, execute }});
  const faux = fauxProvider({{ provider: "scripted", models: [{{ id: "m", contextWindow: 1e7 }}] }});
  const call = (_, turn) =>
    fauxAssistantMessage(fauxToolCall(tools[turn % 2], {{ command: "git status" }}), {{ stopReason: "toolUse" }});
  faux.setResponses([...Array.from({{ length: 2 * process.env.CALLS }}, call), fauxAssistantMessage("done")]);
  pi.registerProvider(faux.provider);
}};
"""


def _catalog() -> dict:
    hooks = {
        f"{event}-{number}": {
            "description": "",
            "event": event,
            "filter": {"toolName": "^filter_miss$", "command": f"\\bforbidden{number}\\b"},
            "shell": "exit 1",
            "default": True,
        }
        for event in ("tool_call", "tool_result")
        for number in range(_HOOKS_PER_EVENT)
    }
    return {"local": hooks}


def _samples(calls: int) -> dict[str, list[float]]:
    with tempfile.TemporaryDirectory() as directory:
        home = Path(directory)
        agent_dir = home / ".pi" / "agent"
        bridge = standalone(agent_dir)
        (agent_dir / "hookit.json").write_text(json.dumps(_catalog()))
        (home / "before.js").write_text(_BEFORE)
        (home / "after.js").write_text(_AFTER)
        project = home / "project"
        project.mkdir()
        env = {"HOME": directory, "TMPDIR": directory, "PATH": "/usr/bin:/bin", "CALLS": str(calls)}
        env |= {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1"}
        extensions = ["-e", home / "before.js", "-e", bridge, "-e", home / "after.js"]
        command = [*_PI, *extensions, "--model", "scripted/m", "-p", "go"]
        subprocess.run(command, env=env, cwd=project, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
        samples = json.loads((project / "samples.json").read_text())
    if any(len(samples[tool]) != calls for tool in _TOOLS):
        raise SystemExit("some tool calls did not pass, so nothing was measured")
    return samples


def _percentiles(values: list[float]) -> dict[str, float]:
    return {f"p{rank}_ms": round(value, 4) for rank, value in percentiles(values).items()}


def measure(*, calls: int, warm_up: int) -> dict:
    samples = _samples(calls + warm_up)
    node_exec = _percentiles(samples["exec"][len(_TOOLS) * warm_up :])
    result = {"calls": calls, "hooks": 2 * _HOOKS_PER_EVENT, "node_exec": node_exec}
    for tool in _TOOLS:
        added = _percentiles(samples[tool][warm_up:])
        result[tool] = added | {"ratio": round(added["p50_ms"] / node_exec["p50_ms"], 4)}
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tiny", action="store_true", help="only show that it runs")
    tiny = parser.parse_args().tiny
    if not all(path.exists() for path in _PI):
        raise SystemExit("Pi is not installed; run tests/hosts/pi/install")
    print(json.dumps(measure(calls=3, warm_up=1) if tiny else measure(calls=200, warm_up=10), indent=2))


if __name__ == "__main__":
    main()
