"""What the bridge adds to a tool call that no Hook matches, inside the real Pi, next to one Node `exec`.

    tests/hosts/pi/install
    python -m benchmarks.pi_bridge [--tiny]

Pi calls extensions in order, so a probe on either side of ours times all that it does for a call: `tool_call`,
`tool_result` and the two notices of the Execution Wave. The same Pi process runs `exec("true")`, which is how HooKit
runs a Hook, after every call. The figures:

- `other_tool`: no Hook's `toolName` admits it.
- `filter_miss`: Hooks of both Events admit the tool, and their patterns miss its input.
- `default_hooks`: in another run, the Hooks of `hookit init` miss real commands. The tool only pretends to run them.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import project
from benchmarks.measuring import percentiles
from hookit_actors.hosts.pi._launcher import standalone

_INSTALLED = Path(__file__).parents[1] / ".venv" / "pi"
_PI = [_INSTALLED / "bin" / "node", _INSTALLED / "node_modules" / ".bin" / "pi"]
_TOOLS = ("other_tool", "filter_miss")
_SHELL = "Bash"  # A shell to `match`, but not Pi's own `bash`, which would run the commands.
_HOOKS_PER_EVENT = 10
_EVENTS = '["tool_execution_start", "tool_call", "tool_result", "tool_execution_end"]'

_BEFORE = f"""
export default (pi) => {{
  for (const name of {_EVENTS}) pi.on(name, () => void (globalThis.entered = performance.now()));
}};
"""

_AFTER = f"""
import {{ exec }} from "node:child_process";
import {{ readFileSync, writeFileSync }} from "node:fs";
import {{ promisify }} from "node:util";
import {{ fauxAssistantMessage, fauxProvider, fauxToolCall }} from "@earendil-works/pi-ai";

export default (pi) => {{
  const calls = JSON.parse(readFileSync(`${{process.env.HOME}}/calls.json`, "utf8"));
  const tools = [...new Set(calls.map(({{ tool }}) => tool))];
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
  const turn = ({{ tool, input }}) => fauxAssistantMessage(fauxToolCall(tool, input), {{ stopReason: "toolUse" }});
  faux.setResponses([...calls.map(turn), fauxAssistantMessage("done")]);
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


def _samples(calls: list[dict], *, default_hooks: bool) -> dict[str, list[float]]:
    with tempfile.TemporaryDirectory() as directory:
        home = Path(directory)
        agent_dir = home / ".pi" / "agent"
        bridge = standalone(agent_dir)
        (home / "calls.json").write_text(json.dumps(calls))
        (home / "before.js").write_text(_BEFORE)
        (home / "after.js").write_text(_AFTER)
        folder = project.create(home)
        env = {"HOME": directory, "TMPDIR": directory, "PATH": "/usr/bin:/bin"}
        env |= {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1"}
        place = {"env": env, "cwd": folder, "stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        if default_hooks:
            subprocess.run([sys.executable, "-m", "hookit_actors", "init"], check=True, **place)
        else:
            (agent_dir / "hookit.json").write_text(json.dumps(_catalog()))
        extensions = ["-e", home / "before.js", "-e", bridge, "-e", home / "after.js"]
        subprocess.run([*_PI, *extensions, "--approve", "--model", "scripted/m", "-p", "go"], check=True, **place)
        return json.loads((folder / "samples.json").read_text())


def _percentiles(values: list[float]) -> dict[str, float]:
    return {f"p{rank}_ms": round(value, 4) for rank, value in percentiles(values).items()}


def _figures(tools: tuple[str, ...], inputs: list[dict], warm_up: int, *, default_hooks: bool) -> dict[str, dict]:
    """Each tool's figures, and those of `exec` in the same run."""
    calls = [{"tool": tool, "input": each} for each in inputs for tool in tools]
    forbidden = {"tool": tools[-1], "input": project.FORBIDDEN if default_hooks else {"command": "forbidden0"}}
    samples = _samples([*calls, forbidden], default_hooks=default_hooks)
    if any(len(samples[tool]) != len(inputs) for tool in tools):
        raise SystemExit("a harmless call was blocked, or the forbidden one passed, so nothing was measured")
    node_exec = _percentiles(samples["exec"][len(tools) * warm_up :])
    figures = {"node_exec": node_exec}
    for tool in tools:
        added = _percentiles(samples[tool][warm_up:])
        figures[tool] = added | {"ratio": round(added["p50_ms"] / node_exec["p50_ms"], 4)}
    return figures


def measure(*, calls: int, warm_up: int) -> dict:
    inputs = project.bash_inputs()[: calls + warm_up]
    patterns = _figures(_TOOLS, inputs, warm_up, default_hooks=False)
    defaults = _figures((_SHELL,), inputs, warm_up, default_hooks=True)
    default_hooks = defaults[_SHELL] | {"node_exec": defaults["node_exec"]}
    return {"calls": calls, "hooks": 2 * _HOOKS_PER_EVENT, **patterns, "default_hooks": default_hooks}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tiny", action="store_true", help="only show that it runs")
    tiny = parser.parse_args().tiny
    if not all(path.exists() for path in _PI):
        raise SystemExit("Pi is not installed; run tests/hosts/pi/install")
    print(json.dumps(measure(calls=3, warm_up=1) if tiny else measure(calls=200, warm_up=10), indent=2))


if __name__ == "__main__":
    main()
