import json
import shutil
import subprocess
import sys

import pytest

from benchmarks import project, publishing, report
from benchmarks.job import Job
from benchmarks.referee import ContenderFailed, compete
from benchmarks.scenario import Row, Scenario, on_last_release, shrunk
from benchmarks.scenarios import SCENARIOS
from tests.support import ROOT


def one_job_for_each_contender():
    """Those that need an install are left out. Pi's and Ray's benchmarks are tried beside those hosts' tests."""
    jobs = {}
    for scenario in SCENARIOS.values():
        for job in scenario.jobs.values():
            if not job.needs or (job.needs == ["node"] and shutil.which("node")):
                jobs.setdefault(job.contender, shrunk(job))
    return jobs


def test_the_command_runs_a_scenario_by_name(tmp_path):
    command = [sys.executable, "-m", "benchmarks", "stuck", "--tiny", "--no-last-release", "--out", tmp_path]
    printed = subprocess.check_output(command, cwd=ROOT, text=True)
    results = json.loads((tmp_path / "results.json").read_text())["results"]
    assert {name: list(jobs) for name, jobs in results.items()} == {"stuck": ["alone", "beside 200"]}
    ours, compared = printed.splitlines()[-2:]
    assert "× alone | ≤ 2 |" in ours
    assert "| not measured | ≤ 1.05 |  |" in compared


@pytest.mark.parametrize("job", one_job_for_each_contender().values(), ids=lambda job: job.contender)
def test_a_contender_plays(job):
    figures = compete({"only": job})["only"]
    assert figures["events"] >= 1
    assert figures["p50_ms"] > 0


def test_the_default_hooks_let_every_kind_of_real_command_pass():
    job = SCENARIOS["default-hooks"].jobs["hookit"]._replace(events=80, rounds=1, warm_up=False)
    assert compete({"only": job})["only"]["events"] == 80


@pytest.mark.parametrize(
    "job",
    [
        Job("engine:closed_loop", hooks=[{"shell": "false"}]),
        Job("engine:closed_loop", forbidden=project.FORBIDDEN),
    ],
    ids=["refuses too much", "is not on guard"],
)
def test_a_wrong_result_voids_the_run(job):
    with pytest.raises(ContenderFailed):
        compete({"only": job})


def test_every_row_names_jobs_of_its_scenario():
    for scenario in SCENARIOS.values():
        named = {label for row in scenario.rows for label in (row.job, row.per) if label}
        assert named | set(scenario.compared) <= set(scenario.all_jobs())


def test_the_table_says_which_targets_are_met():
    rows = [Row("Fast", "×", "b", per="a", at_least=3), Row("Small", " ms", "a", at_most=1), Row("Plain", " ms", "b")]
    results = {"a": {"p50_ms": 2}, "b": {"p50_ms": 8}}
    table = report.final_table(list(report.findings("s", Scenario("", {}, rows), results)))
    assert table.splitlines()[2:] == [
        "| `s` | Fast | 4× | ≥ 3 | yes |",
        "| `s` | Small | 2 ms | ≤ 1 | **no** |",
        "| `s` | Plain | 8 ms |  |  |",
    ]


@pytest.mark.parametrize(("figure", "worst", "value"), [("p50_ms", "a", 2), ("events_per_second", "b", 4)])
def test_the_worst_comparison_with_the_last_release_is_shown(figure, worst, value):
    values = {"a": 4, on_last_release("a"): 2, "b": 1, on_last_release("b"): 4}
    results = {label: {figure: each} for label, each in values.items()}
    (finding,) = report.findings("s", Scenario("Work", {}, compared=["a", "b"], compared_by=[figure]), results)
    assert (finding.row.work, finding.value, finding.met) == (f"Work (worst: {worst})", value, False)


def test_scenarios_with_much_steal_are_named_above_the_table():
    calm = {"calm": {"a": {"steal": 0.19}}, "failed": {}}
    disturbed = {"disturbed": {"a": {"steal": 0.0}, "b": {"steal": 0.2}}}
    assert publishing.conditions("A machine.", calm) == "A machine."
    assert "from a contender in `disturbed`, so" in publishing.conditions("A machine.", calm | disturbed)


def test_publishing_replaces_the_table_and_nothing_else(tmp_path):
    page = tmp_path / "performance.md"
    shutil.copy(publishing.PAGE, page)
    publishing.publish("THE OLD TABLE", page)
    before = page.read_text()
    publishing.publish("THE NEW TABLE", page)
    assert page.read_text() == before.replace("THE OLD TABLE", "THE NEW TABLE") != before
    assert before.endswith(publishing.PAGE.read_text().partition("## Method")[2])
