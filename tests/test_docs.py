"""The manual's examples run, and its links lead somewhere. Each host's page is run by that host's tests."""

import json
import re
import subprocess
import sys

import pytest

from hookit_actors import Catalog, ToolResult
from tests.support import ROOT, hookit
from tests.test_public_api import python_lines

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    assert found
    return found


def python(*arguments, env=None):
    done = subprocess.run([sys.executable, *arguments], cwd=ROOT, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/embedding.md", "docs/custom-actors.md"])
def test_python_examples(page):
    python("-c", "\n".join(blocks(page, "python")))


@pytest.mark.parametrize("page", ["README.md", "docs/writing-hooks.md", "docs/reference.md", "docs/custom-actors.md"])
def test_catalog_examples(engine, page):
    for block in blocks(page, "json"):
        assert engine.session(Catalog.from_dict(json.loads(block))).hooks


def test_the_example_of_all_that_a_file_says(tmp_path):
    file = tmp_path / "hookit.json"
    file.write_text(blocks("docs/files.md", "jsonc")[0])
    assert hookit("check", "--strict", "--config", file).returncode == 0


def test_the_example_that_withholds_a_result(engine):
    session = engine.session(Catalog.from_dict(json.loads(blocks("docs/writing-hooks.md", "json")[1])))
    texts = ["x" * 300_000, "x" * 300_000 + "BEGIN RSA PRIVATE KEY"]
    assert [session.evaluate(ToolResult("read", {}, text)).passed for text in texts] == [True, False]


def test_the_readmes_example_command():
    arguments = re.search(r"hookit (run .*)", "".join(blocks("README.md", "sh")))[1]
    done = hookit(*arguments.split(), cwd=ROOT)
    assert (done.returncode, done.stderr) == (1, "")
    assert "4 pass, 1 block, 1 patch" in done.stdout
    assert "local/coach asks for message" in done.stdout


def test_the_multi_tenant_host_without_bubblewrap(tmp_path):
    output = python("docs/examples/multi_tenant.py", env={"PATH": str(tmp_path)})
    for said in (
        "acme-1: ls -> pretend output of ls, with password=[redacted]",
        "acme-1: rm notes.txt -> Blocked by local/thrifty",
        "globex-1: git push --force -> Blocked by local/no-force-push",
        "initech: Catalog refused",
        "globex-1: rm notes.txt -> someone@globex said no",
        "globex-1: curl example.com -> Blocked by local/no-curl",
        "globex-1: rm draft.txt -> pretend output",
        "someone@globex has 7 Evaluations",
    ):
        assert said in output


def test_the_api_page_names_everything_public():
    prose = re.sub(r"```.*?```", "", (ROOT / "docs/api.md").read_text(), flags=re.DOTALL)
    code = " ".join(re.findall(r"`([^`]+)`", prose))
    public = set()
    for line in python_lines():
        path, _, parameters = line.partition(" < ")[0].partition("(")
        public.update(re.findall(r"\b[a-zA-Z]\w*", path))
        public.update(re.findall(r"(?:^|, )([a-z]\w*)", parameters))
    assert public - set(re.findall(r"\w+", code)) == set()


def test_the_architecture_names_files_that_exist():
    named = re.findall(r"`([\w/]+(?:\.py|\.js|/))`", (ROOT / "docs/architecture.md").read_text())
    assert named
    folders = [ROOT / "hookit_actors", ROOT / "tests"]
    patterns = [name.removeprefix("tests/") for name in named]
    assert [each for each in patterns if not any(any(folder.rglob(each)) for folder in folders)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
