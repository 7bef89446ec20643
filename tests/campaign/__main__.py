"""The fault campaign. From the top of the checkout, on Linux:

    python -m tests.campaign run engine --faults 5000 --seed 1 --out results/
    python -m tests.campaign plan | xargs -L1 python -m tests.campaign run --out results/
    python -m tests.campaign report results/

A part runs only in a PID namespace of its own, under caps on memory and time: see `tests/confinement.py`.
A part whose result is already in `--out` is skipped, so a loop over seeds can be stopped and resumed. A seed fixes the
draws but not the timing, so to meet a violation again give its words to `--only`.
"""

import argparse
import collections
import json
import os
import sys
import tempfile
from pathlib import Path

from tests.campaign.agent_rig import AgentRig
from tests.campaign.allowance_rig import AllowanceRig
from tests.campaign.checkpoint_rig import CheckpointRig
from tests.campaign.engine_rig import EngineRig
from tests.campaign.part import Part, find_targets
from tests.campaign.plan import parts
from tests.campaign.rig import Violation, adopt_orphans
from tests.campaign.serve_rig import ServeRig
from tests.campaign.undo_rig import UndoRig
from tests.confinement import confine

RIGS = {
    "engine": EngineRig,
    "agent": AgentRig,
    "allowance": AllowanceRig,
    "serve": ServeRig,
    "checkpoint": CheckpointRig,
    "undo": UndoRig,
}


def run(options):
    result = options.out and options.out / f"{options.rig}-{options.seed}.json"
    if result and result.exists():
        return [json.loads(result.read_text())]
    confine(seconds=options.seconds)
    adopt_orphans()
    folder = Path(tempfile.mkdtemp())  # It goes with the namespace.
    os.environ.pop("PI_CODING_AGENT_DIR", None)
    os.environ["HOME"] = str(folder / "home")
    rig = RIGS[options.rig](folder)
    part = Part(rig, options.seed, options.max_violations)
    try:
        targets = find_targets(rig, where=options.where, only=options.only)
    except Violation as violation:
        part.violations.append(f"{violation}: with no fault")
    else:
        _inject(part, targets, options)
    summary = {"rig": options.rig, **part.summary()}
    if result:
        options.out.mkdir(parents=True, exist_ok=True)
        result.write_text(json.dumps(summary, indent=1))
    return [summary]


def _inject(part, targets, options):
    if not targets:
        sys.exit("No fault fits --where and --only.")
    if options.sweep:
        part.sweep(targets, share=options.seed, shares=options.sweep)
    part.run(targets, options.faults, options.thrift)


def print_plan(_):
    print(*parts(), sep="\n")
    sys.exit()


def read(options):
    return [json.loads(path.read_text()) for path in sorted(options.folder.glob("*.json"))]


def report(summaries):
    """Print the totals, and return the violations."""
    fired = collections.Counter()
    by_rig = collections.Counter()
    for summary in summaries:
        fired.update(summary["fired"])
        by_rig[summary["rig"]] += sum(summary["fired"].values())
    by_kind, by_process, by_stage = (collections.Counter() for _ in range(3))
    for key, count in fired.items():
        process, kind, call, site = key.split()
        by_kind[kind] += count
        by_process[process] += count
        by_stage[site if call == "stage" else f"({call})"] += count
    for title, counts in (("rig", by_rig), ("kind", by_kind), ("process", by_process), ("stage or (call)", by_stage)):
        print(f"By {title}:", ", ".join(f"{name} {count:,}" for name, count in counts.most_common()))
    violations = [each for summary in summaries for each in summary["violations"]]
    print(
        f"{fired.total():,} faults fired, of {len(fired):,} sorts.",
        f"{sum(summary['missed'] for summary in summaries):,} more were planned and never reached.",
        f"{sum(summary['cpuSeconds'] for summary in summaries):.0f} s of CPU.",
        f"{len(violations)} violations.",
    )
    for violation in sorted(set(violations)):
        print(violation)
    return violations


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    running = commands.add_parser("run", help="run one part")
    running.set_defaults(command=run)
    running.add_argument("rig", choices=RIGS)
    running.add_argument("--faults", type=int, default=1000, help="how many must fire")
    running.add_argument(
        "--sweep", type=int, metavar="N", help="begin with one of every sort, however dear; N seeds in a row share them"
    )
    running.add_argument("--seed", type=int, default=0)
    running.add_argument("--thrift", type=float, default=1.0, help="0 draws all faults alike; more favours cheap ones")
    running.add_argument("--where", default="", help='a pattern for the Scenario and situation, such as "^when busy"')
    running.add_argument("--only", default="", help="a pattern for the fault, as a violation describes it")
    running.add_argument("--max-violations", type=int, default=100, help="stop after this many")
    running.add_argument("--seconds", type=float, default=900, help="give up after this long")
    running.add_argument("--out", type=Path, help="the folder for results")
    planning = commands.add_parser("plan", help="print the arguments of each part of a full campaign")
    planning.set_defaults(command=print_plan)
    reporting = commands.add_parser("report", help="add up the parts in a folder")
    reporting.set_defaults(command=read)
    reporting.add_argument("folder", type=Path)
    options = parser.parse_args()
    sys.exit(1 if report(options.command(options)) else 0)


main()
