import math
import os
from queue import SimpleQueue

import pytest

from hookit_actors._process.batches import Batch, Command
from hookit_actors._process.jobs import JobOwner
from hookit_actors._process.runner import Runner
from tests.support import children, until


@pytest.fixture
def runner():
    runner = Runner({b"PATH": b"/usr/bin:/bin"}, 64)
    yield runner
    runner.close()


@pytest.fixture
def submit(runner, tmp_path):
    """Starts a Batch in the test's directory, and returns a queue that gets its results."""

    def submit(*commands, prefix=(), stdin=b"", session=0):
        results = SimpleQueue()
        batch = Batch(os.fsencode(tmp_path), {}, stdin, list(commands), tuple(map(os.fsencode, prefix)))
        runner.commands.run(JobOwner((session, session), math.inf), batch, results.put)
        return results

    return submit


@pytest.fixture
def run(submit):
    """Runs one command, and returns its Ending."""

    def run(text, *, prefix=(), stdin=b"", timeout=60, **options):
        command = Command(text.encode(), {}, timeout, has_stdin=bool(stdin), **options)
        (result,) = submit(command, prefix=prefix, stdin=stdin).get()
        return result.ending

    return run


@pytest.fixture
def wait_for_spares(run):
    """Returns the pids of the spare shells, once there are all eight."""

    def wait_for_spares():
        if os.path.basename(os.path.realpath("/bin/sh")) != "dash":
            pytest.skip("this /bin/sh always starts afresh")
        run(":", is_precondition=True)
        (spawner,) = children(os.getpid(), " spawner ")
        return until(lambda: len(spares := children(spawner, "sh -s")) == 8 and spares)

    return wait_for_spares
