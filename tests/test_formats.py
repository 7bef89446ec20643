"""What users stored with a release opens in every later one. The files in `formats/` are never changed, only added to.

Pi's transcript and LangGraph's checkpoint are opened by those hosts' tests, and what `hookit init` wrote by
`catalog/test_starter_copies.py`. The choice of Observers is opened by `hosts/core/test_observers.py`.
"""

import contextlib
import json
import shutil

from hookit_actors import Catalog, Outcome
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.editing import CatalogFile
from hookit_actors._catalog.installing import InstallPlan
from hookit_actors._catalog.remotes import Remote
from hookit_actors.stock._checkpoints.store import CheckpointStore
from tests.support import ROOT, hookit

FORMATS = ROOT / "tests/formats"
CONFIG = ("--config", FORMATS / "hookit.json", "--cwd", "/")
VARYING = {"ts", "invocationId", "durationMs", "queuedMs", "PI_EVENT_PAYLOAD", "reason", "message", "text"}


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def keeps(new, old):
    """A later release may add fields, and reword its messages."""
    if isinstance(old, dict):
        return all(key in new and (key in VARYING or keeps(new[key], value)) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(keeps, new, old))
    return new == old


def test_a_catalog_and_its_cases():
    done = hookit("test", "--json", *CONFIG, FORMATS / "cases.jsonl")
    assert (done.returncode, json.loads(done.stdout)["passed"]) == (0, 6)


def test_an_approval():
    found = Catalog.discover("/srv/shop", agent_dir=FORMATS / "agent", parents=False)
    assert found == Catalog.load(FORMATS / "hookit.json")


def test_receipts_of_installed_entries(tmp_path):
    file = shutil.copytree(FORMATS / "installed", tmp_path / "copy") / "hookit.json"
    file.write_text(file.read_text().replace('"true"', '"false"', 1))
    plan = InstallPlan(CatalogFile(file))
    assert plan.remote("acme/policies") == Remote("acme/policies", "https://github.com/acme/mirror.git", "v1")
    assert (plan.edited("acme/policies/a"), plan.edited("acme/policies/b")) == (True, False)


def test_outcomes_are_read_whole():
    stored = lines((FORMATS / "outcomes.jsonl").read_text())
    assert [Outcome.from_dict(each).to_dict() for each in stored] == stored


def test_outcomes_and_logs_are_still_written_so(tmp_path, agent_dir, monkeypatch):
    monkeypatch.setenv("PIHOOKIT_LOG_ENV", "true")
    audit = shutil.copy(FORMATS / "audit.jsonl", tmp_path / "audit.jsonl")
    done = hookit("run", "--json", *CONFIG, "--audit", audit, FORMATS / "cases.jsonl")
    assert keeps(lines(done.stdout), lines((FORMATS / "outcomes.jsonl").read_text()))
    earlier = (FORMATS / "audit.jsonl").read_text()
    assert audit.read_text().startswith(earlier)
    env_log = "".join(path.read_text() for path in agent_dir.glob(".hook-env-log/*"))
    for new, old in (
        (audit.read_text().removeprefix(earlier), earlier),
        (env_log, (FORMATS / "env-log.jsonl").read_text()),
    ):
        assert len(lines(new)) == len(lines(old))
        for entry in lines(old):  # sessions run side by side, so the order varies
            entry.pop("session", None)
            assert any(keeps(each, entry) for each in lines(new)), entry


def test_a_catalog_with_use_overrides_roots_and_lists(tmp_path):
    done = hookit("test", "--json", "--config", FORMATS / "hookit-use.json", FORMATS / "cases-use.jsonl", cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["passed"]) == (0, 9)


def test_a_revocation():
    assert Approval("/srv/shop", FORMATS / "revoked").is_revoked()
    assert not Approval("/srv/shop", FORMATS / "agent").is_revoked()


def test_checkpoints(agent_dir):
    """The sample's project is /srv/shop, where a test must not write, so its files are read from the store."""
    folder = agent_dir / "hookit-checkpoints/shop-e7c7ea0ba435fd31"
    folder.mkdir(parents=True)
    shutil.copy(FORMATS / "checkpoints-1.sqlite", folder / "checkpoints.sqlite")
    listed = json.loads(hookit("checkpoints", "--json", "--cwd", "/srv/shop").stdout)["checkpoints"]
    assert [(each["toolName"], each["isUndo"], each["missing"]) for each in listed] == [
        (None, True, 1),
        ("write", False, 1),
        ("bash", False, 6),
    ]
    assert "+edited" in hookit("undo", listed[-1]["id"], "--diff", "--cwd", "/srv/shop").stdout
    with contextlib.closing(CheckpointStore(folder)) as store, store.reading():
        first = store.checkpoints()[-1]
        found = {
            (each.path.removeprefix("/srv/shop/"), each.omission or each.kind, each.mode, b"".join(store.content(each)))
            for each in store.versions()
            if each.is_in(first)
        }
    assert first.private_folders == {"/srv/shop": 0o750}
    assert found == {
        ("app.py", "saved", 0o100644, b"edited\n"),
        ("app.py", "saved", 0o100644, b"staged\n"),
        (".env", "saved", 0o100644, b"A=1\n"),
        ("run.sh", "saved", 0o100755, b"true\n"),
        ("caf\udcff", "saved", 0o100644, b"odd\n"),
        ("link", "saved", 0o120777, b"app.py"),
        ("gone", "absent", 0, b""),
        ("big", "large-file", 0, b""),
        ("node_modules", "rebuildable", 0, b""),
    }
