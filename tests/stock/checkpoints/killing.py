"""Kills a save or an undo at each of its steps, and checks that nothing is lost. It forks, so it is a program."""

import itertools
import os
import shutil
import signal
import sys
import traceback
from pathlib import Path

from tests.stock.checkpoints.kit import Project

# The built-in functions that change something on disk, or start git.
STEPS = {"execute", "executemany", "executescript", "commit", "fork_exec", "write", "writelines"}
STEPS |= {"mkdir", "rename", "unlink", "rmdir", "symlink", "utime", "fchmod"}
WORK = {"app.py": "EDITED", "notes/a": "NOTE", "large": bytes(range(256)) * 2000}


def is_killed_at(step, work):
    child = os.fork()
    if child:
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status != 0
    os.setpgid(0, 0)
    counter = itertools.count()

    def count(frame, event, function):
        is_step = event == "c_call" and function.__name__ in STEPS
        if is_step and is_in_the_work(frame) and next(counter) == step:
            os.killpg(os.getpid(), signal.SIGKILL)

    sys.setprofile(count)
    work()
    os._exit(0)


def is_in_the_work(frame):
    """An undo's plan is made in a temporary folder, so its steps do not count."""
    return any(each.f_code.co_qualname in ("BeforeCall.run", "_carry_out") for each, _ in traceback.walk_stack(frame))


def damage(project):
    project.delete("notes", "large", "clean")
    project.write({"app.py": "stub", "new": "ONLY COPY"})


def check_save(project, step):
    project.write({"app.py": "EARLIER"})
    project.save()
    earlier = project.latest()
    project.git("commit", "--allow-empty", "-qm", "so that the shadow is built again")
    project.write(WORK)
    saved = project.tree()
    if not is_killed_at(step, project.save):
        return False
    assert project.tree() == saved
    assert project.save().notice is None
    damage(project)
    project.undo("--remove-new")
    assert project.tree() == saved
    project.undo(earlier, "app.py")
    assert project.read("app.py") == "EARLIER"
    return True


def check_undo(project, step):
    project.write(WORK)
    project.save()
    saved = project.tree()
    damage(project)
    damaged = project.tree()
    if not is_killed_at(step, lambda: project.undo("--remove-new")):
        return False
    half_done = project.tree()
    assert all(half_done.get(name) in (saved.get(name), damaged.get(name)) for name in {*saved, *damaged})
    project.undo("--remove-new")
    assert project.tree() == saved
    for checkpoint in project.checkpoints()[:-1]:
        project.undo(checkpoint["id"])
    assert project.tree() == damaged
    return True


def main(what, folder):
    template = Project(folder / "template", folder)
    template.commit({"app.py": "COMMITTED", "clean": "CLEAN"})
    for step in itertools.count():
        shutil.rmtree(folder / "run", ignore_errors=True)
        project = Project(shutil.copytree(template.path, folder / "run/shop"), folder / "run/state")
        if not {"save": check_save, "undo": check_undo}[what](project, step):
            print(step)
            return


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
