"""Orders of Events that Pi cannot be made to produce at will, played to the extension's collector in Node."""

import json
import subprocess

import pytest

from tests.hosts.pi.driver import NODE
from tests.support import ROOT

REPORTS = (ROOT / "hookit_actors/hosts/pi/extension/reports.js").as_uri()
PLAY = """
const { Reports } = await import(process.argv[1]);
const stored = [];
const reports = new Reports({ appendEntry: (_, report) => stored.push(report.tools?.length ?? report.type) });
for (const step of process.argv[2].split(" ")) {
  if (step === "start") reports.toolStarted({ toolName: "bash", toolCallId: "same" });
  else if (step === "end") reports.toolEnded();
  else if (step === "shutdown") reports.endWave();
  else reports.begin({ type: step.replace("!", "") })(step.endsWith("!") ? [{ type: "hook" }] : []);
}
console.log(JSON.stringify(stored));
"""


@pytest.mark.parametrize(
    ("steps", "stored"),  # "!" marks an Event with rows; a wave is given as its number of tools
    [
        ("start tool_call! end start tool_call end turn_end!", [2, "event"]),
        ("start tool_call! end turn_end start tool_result! end shutdown shutdown", [1, 1]),
        ("start tool_call end turn_end", []),
        ("start start tool_call! end shutdown", []),
        ("start tool_call! agent_end start tool_call! end turn_end", [1]),
        ("start tool_call! session_before_switch! end turn_end", ["event", 1]),
    ],
)
def test_what_is_stored(pi_cache, steps, stored):
    done = subprocess.run([NODE, "--input-type=module", "-e", PLAY, REPORTS, steps], stdout=subprocess.PIPE, check=True)
    assert json.loads(done.stdout) == stored
