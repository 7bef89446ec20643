"""A `cd` may fail, and what follows it is then judged in both folders."""

import os
import subprocess

import pytest

from hookit_actors import ToolCall
from hookit_actors._operations.bash.limits import ScriptTooComplex
from hookit_actors._operations.disk import Disk
from hookit_actors._operations.operation import Surroundings
from tests.operations.kit import effects, read
from tests.support import hook

# In each, `touch mark` may run in the project itself. Only the folder `src` and a `file` exist.
MAY_STAY = [
    "cd missing; touch mark",
    "cd missing\ntouch mark",
    "pushd missing; touch mark",
    'cd "$UNSET/missing"; touch mark',
    "cd missing && ls; touch mark",
    "cd missing && ls || touch mark",
    "cd missing || echo failed; touch mark",
    "cd missing || (exit 1); touch mark",
    "! cd missing && touch mark",
    "cd missing; cd src && cd .. && touch mark",
    'cd missing; touch "$PWD/mark"',
    "cd missing; { echo; } > mark",
    "cd missing; sh -c 'touch mark'",
    "eval 'cd missing'; touch mark",
    "enter() { cd missing; }; enter; touch mark",
    "if cd missing; then ls; else touch mark; fi",
    "rm -r src; cd src; touch mark",
    "mkdir new; rmdir new; cd new; touch mark",
    "mkdir new/deeper; cd new/deeper; touch mark",
    "mkdir -p file; cd file; touch mark",
    "mkdir -p file/deeper; cd file/deeper; touch mark",
    "test -f flag && mkdir new; cd new; touch mark",
    "if [ -f flag ]; then mkdir new; fi; cd new; touch mark",
    "if [ -d new ]; then mkdir -p new/deeper; fi; cd new; touch mark",
    "if [[ -d new ]]; then rm -rf new; mkdir new; fi; cd new; touch mark",
    "case a in b) mkdir new;; esac; cd new; touch mark",
    "prepare() { mkdir new; }; cd new; touch mark",
    "trap 'mkdir new' EXIT; cd new; touch mark",
    "git clone missing new; cd new; touch mark",
    "set -e; set +e; cd missing; touch mark",
    "set -e; cd missing && ls; touch mark",
    "set -e; cd missing || true; touch mark",
    "set -e; echo $(cd missing; touch mark)",
    "set -e; bash -c 'cd missing; touch mark'",
]
CANNOT_STAY = [
    "cd src; touch mark",
    "cd missing && touch mark",
    "cd missing && cd deeper && ls | touch mark",
    "{ cd missing; } && touch mark",
    "cd missing || exit; touch mark",
    "cd missing || { echo failed; exit 1; }; touch mark",
    "if cd missing; then touch mark; fi",
    "set -euo pipefail; cd missing; touch mark",
    "set -o errexit; ls && cd missing; touch mark",
    "bash -ec 'cd missing; touch mark'",
    "mkdir -p new/deeper; cd new; touch mark",
    "mkdir new; mkdir new/deeper; cd new/deeper; touch mark",
    "mkdir -p one && mkdir -p two; cd two; touch mark",
    "rm -rf src && mkdir src; cd src; touch mark",
    "mkdir src; cd src; touch mark",
    "mkdir src/new; cd src/new; touch mark",
    "rm file; mkdir file; cd file; touch mark",
    "[ -d new ] || mkdir new; cd new; touch mark",
    'd=new; if [[ ! -d "$d" ]]; then mkdir "$d"; fi; cd new; touch mark',
    "prepare() { mkdir new; }; prepare; cd new; touch mark",
    "rm -r src; mkdir src; cd src; touch mark",
    'cd "$(mktemp -d)"; touch mark',
    'for d in */; do cd "$d"; touch mark; cd ..; done',
]


@pytest.mark.parametrize("script", MAY_STAY + CANNOT_STAY)
def test_it_is_judged_where_bash_runs_it(script, tmp_path):
    project = tmp_path.resolve() / "project"
    (project / "src").mkdir(parents=True)
    (project / "file").touch()
    here = Surroundings(str(project), str(tmp_path), str(tmp_path), str(project))
    written = [path for operation in read(script, here, disk=Disk()) for path in operation.writes]
    environment = {"PATH": os.defpath, "HOME": here.home, "TMPDIR": here.tmpdir}
    subprocess.run(["bash", "-c", script], cwd=project, env=environment, input=b"", capture_output=True, check=False)
    assert (str(project / "mark") in written) == (project / "mark").exists() == (script in MAY_STAY)


def test_without_the_disk_any_folder_may_be_missing():
    assert effects("cd src; rm a") == "d:src/a d:a"
    assert effects("cd ..; rm a; cd ~; rm b") == "d:/home/me/a d:/home/me/b"


def test_a_brief_reading_leaves_it_to_one_that_has_the_disk():
    assert read("cd src && rm a", brief=True) == read("cd src && rm a")
    with pytest.raises(ScriptTooComplex):
        read("cd src; rm a", brief=True)
    with pytest.raises(ScriptTooComplex):
        read("mkdir new; cd new; rm a", brief=True)


def test_a_session_sees_whether_the_folder_exists(session_of, tmp_path):
    session = session_of(a=hook("false", match={"deletes": "./notes"}))
    call = ToolCall("bash", {"command": "cd build; rm notes"})
    assert not session.evaluate(call).passed
    (tmp_path / "build").mkdir()
    assert session.evaluate(call).passed
