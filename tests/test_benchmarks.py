import json
import shutil
import subprocess
import sys

from benchmarks.work import scenarios
from tests.support import ROOT


def test_the_suite_runs_at_a_tiny_size(tmp_path):
    subprocess.run([sys.executable, "-m", "benchmarks", "--tiny", "--out", tmp_path], cwd=ROOT, check=True)
    written = json.loads((tmp_path / "results.json").read_text())
    assert list(written["results"]) == list(scenarios(tiny=True))
    assert all(job["events"] for jobs in written["results"].values() for job in jobs.values())
    assert len(written["targets"]) == (11 if shutil.which("node") else 7)
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
