import json

import pytest

from hookit_actors.hosts.agents._common.added_directories import AddedDirectories
from hookit_actors.hosts.agents._table import hosts

RECORDS = {
    "claude": lambda added: {"attachment": {"snapshot": {"additionalWorkingDirectories": added}}},
    "codex": lambda added: {"payload": {"cwd": "/shop/src", "runtime_workspace_roots": ["/shop/src", *added]}},
    "gemini": lambda added: {"$set": {"directories": ["/shop/src", *added]}},
}


@pytest.mark.parametrize("agent", RECORDS)
def test_the_latest_whole_record_counts_and_a_quoted_one_does_not(agent, tmp_path):
    transcript = tmp_path / "transcript.jsonl"
    directories = AddedDirectories(hosts()[agent].directory_records)

    def after(text):
        with transcript.open("a") as file:
            file.write(text)
        return directories.current(str(transcript))

    assert directories.current(str(transcript)) == ()
    line = json.dumps(RECORDS[agent](["/lib"]))
    assert after(line[:-5]) == ()
    assert after(f"{line[-5:]}\n") == ("/lib",)
    quoted = {"payload": {"arguments": RECORDS[agent](["/etc"])}, "attachment": "text"}
    assert after(f"{json.dumps(quoted)}\n{line[1:]}\n") == ("/lib",)
    assert after(f"{json.dumps(RECORDS[agent]([]))}\n") == ()
