"""Where faults can go into each kind of process. This is all that the campaign knows of the product's insides."""

import os
import pickle
import socket
import sys
import threading

from tests.campaign.injector import Injector

_UNPRIVILEGED_USER = 54328


def wrap_engine(injector):
    """The steps of an Evaluation, in a process that has an Engine. Its helpers get Injectors of their own."""
    from hookit_actors._actors import stage
    from hookit_actors._engine import local  # noqa: F401, which imports every Stage
    from hookit_actors._evaluation import changes, matching, outcome, state, verdict
    from hookit_actors._process import child, commands, messages, workers

    _wrap_system(injector)
    injector.wrap_sockets(socket.socket)
    injector.wrap(socket, "socketpair", "socketpair")
    for each in stage.Stage.__subclasses__():
        injector.wrap(each, "handle", "stage", site=each.step.value)
    injector.actions["abort"] = lambda stage, _, pending: pending.abort(stage.pipeline.runner.loop)
    steps = {
        stage: ["next_step"],
        matching: ["apply_filter"],
        changes: ["make"],
        verdict: ["aggregate"],
        outcome: ["assemble"],
        state.Evaluation: ["with_result", "with_matches", "with_decided", "with_cleaned_text", "with_reactions"],
    }
    _wrap_steps(injector, steps)
    for owner, name in ((messages, "encode"), (messages, "decode"), (pickle, "dumps"), (pickle, "loads")):
        injector.wrap(owner, name, "codec")

    start, _, last_line = child._BOOT.rstrip().rpartition("\n")
    root = __file__.rsplit("/", 3)[0]
    install = f"sys.path.append({root!r}); from tests.campaign import points; points.in_helper({injector.board.path!r})"
    child._BOOT = f"{start}\n{install}\n{last_line}\n"
    # A hang would otherwise take up to 40 s to be noticed.
    commands._SPAWNER_TIMEOUT_SECONDS = 1.0
    workers._PREPARE_SECONDS = 3.0
    workers._RUN_SECONDS = 3.0
    workers._TRANSFER_SECONDS = 1.0


def wrap_server(injector):
    """The agents' server."""
    from hookit_actors.hosts._core.allowing import Attempt, SessionAllowances

    wrap_engine(injector)
    steps = {Attempt: ["_find_allowances", "record_pass", "record_refusal"], SessionAllowances: ["read_prompt"]}
    _wrap_steps(injector, steps)


def wrap_serve(injector):
    """`hookit serve`."""
    from hookit_actors import Outcome
    from hookit_actors.hosts._jsonrpc import messages
    from hookit_actors.hosts._serve import protocol, service

    wrap_engine(injector)
    steps = ((messages, "parse"), (protocol, "read_params"), (service, "load_catalogs"), (Outcome, "plan"))
    for owner, name in (*steps, (messages, "result_reply")):
        injector.wrap(owner, name, "codec", site=name)


def wrap_checkpoints(injector):
    """A process that takes checkpoints, or undoes."""
    from hookit_actors.stock._checkpoints import retention
    from hookit_actors.stock._checkpoints.restoring import Restorer
    from hookit_actors.stock._checkpoints.saving import Saver
    from hookit_actors.stock._checkpoints.scanning import ProjectScanner
    from hookit_actors.stock._git.program import Git

    _wrap_system(injector)
    steps = {ProjectScanner: ["scan"], Saver: ["_save_file", "_record"], retention: ["tidy"], Restorer: ["_put_back"]}
    _wrap_steps(injector, steps)
    injector.wrap(Git, "_output", "git", site="Git")
    injector.actions["git-killed"] = lambda _git, process, _complaints: process.kill()
    injector.actions["disk-fills"] = lambda *_: _fill(filler_beside(injector.board))


def filler_beside(board):
    """The file that fills the rig's small disk."""
    return os.path.join(os.path.dirname(board.path), "disk", "filler")


def in_helper(board_path):
    """Called in a spawner or a worker, just before its `main`."""
    is_spawner = sys.argv[1] == "spawner"
    injector = Injector(board_path, "spawner" if is_spawner else "worker")
    injector.wrap_files(os)
    if is_spawner:
        from hookit_actors._process import messages, spawner  # noqa: F401, while its files can be read

        injector.wrap_sockets(socket.socket)
        injector.wrap(messages, "encode", "codec")
        injector.wrap(messages, "decode", "codec")
        if os.getuid() == 0:  # Root is exempt from the limit on processes, which some commands are to meet.
            os.setuid(_UNPRIVILEGED_USER)
    else:
        from hookit_actors._process import worker_process

        injector.wrap(pickle, "dumps", "codec")
        injector.wrap(pickle, "loads", "codec")
        _wrap_steps(injector, {worker_process: ["_send", "_set_limit"]})


def _wrap_steps(injector, names_by_owner):
    for owner, names in names_by_owner.items():
        for name in names:
            injector.wrap(owner, name, "step", site=name)


def _wrap_system(injector):
    """Files, threads, programs and SQLite."""
    import functools
    import sqlite3
    import subprocess

    class Connection(sqlite3.Connection):
        """Unlike its base, it can be patched."""

        def __exit__(self, error_type, *_):
            """As its base does, but through the patched `commit`."""
            try:
                if error_type is None:
                    self.commit()
            finally:
                self.rollback()

    injector.wrap_files(os)
    injector.wrap(threading.Thread, "start", "thread")
    injector.wrap(subprocess.Popen, "_execute_child", "program")
    for name in ("execute", "executemany", "executescript", "commit"):
        injector.wrap(Connection, name, _kind_of_statement)
    sqlite3.connect = functools.partial(sqlite3.connect, factory=Connection)


def _kind_of_statement(_connection, statement="COMMIT", *_):
    return "query" if statement.lstrip().startswith("SELECT") else "change"


def _fill(path):
    with open(path, "wb") as filler:
        disk = os.statvfs(path)
        os.posix_fallocate(filler.fileno(), 0, disk.f_bavail * disk.f_frsize)
