"""No session harms the host, and no habit of the host's gives a wrong pass. Each test is a program of its own."""

import signal
import subprocess
import sys
import textwrap

import pytest

from tests.support import ROOT, alive, pid_in, until

PRELUDE = f"""
import os, resource, signal, sys, threading, time
from pathlib import Path
sys.path.append({str(ROOT)!r})
from hookit_actors import *
from tests.support import *
STUCK = catalog(a=hook("trap '' TERM; echo $$ > pid; exec sleep 60", timeout=60))
"""


def host(source):
    return [sys.executable, "-W", "error::ResourceWarning", "-c", PRELUDE + textwrap.dedent(source)]


def run(source, cwd):
    done = subprocess.run(host(source), cwd=cwd, capture_output=True, text=True, timeout=60)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    return done.stdout.splitlines()


@pytest.mark.parametrize(
    "ending", ["pass", "os._exit(0)", "os.kill(os.getpid(), 9)", "os.fork() or time.sleep(5); os._exit(0)"]
)
def test_no_command_outlives_a_host_that_forgets_to_close(tmp_path, ending):
    subprocess.run(
        host(f"Engine().session(STUCK).submit(CALL); pid_in(Path('pid')); {ending}"), cwd=tmp_path, timeout=30
    )
    until(lambda: not alive(pid_in(tmp_path / "pid")), seconds=4)


def test_ctrl_c_aborts_the_evaluation(tmp_path):
    source = """
        engine = Engine()
        try:
            engine.session(STUCK).evaluate(CALL)
        except KeyboardInterrupt:
            until(lambda: not alive(pid_in(Path("pid"))))
            print(engine.session(catalog(a=hook("exit 3"))).evaluate(CALL).results[0].code, engine.stats().restarts)
    """
    with subprocess.Popen(host(source), cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        pid_in(tmp_path / "pid")
        process.send_signal(signal.SIGINT)
        assert process.stdout.read() == "3 0\n"


@pytest.mark.parametrize(
    "habit",
    [
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN)",
        "signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())",
        "[signal.signal(n, signal.SIG_IGN) for n in (signal.SIGALRM, signal.SIGPROF, signal.SIGTERM)]",
        "signal.signal(signal.SIGPIPE, signal.SIG_DFL)",
        "os.close(0)",
        "threading.Thread(target=reap, daemon=True).start()",
    ],
)
@pytest.mark.slow
def test_a_hosts_habits_change_no_result(tmp_path, habit):
    source = f"""
        def reap():
            while True:
                try:
                    os.wait()
                except ChildProcessError:
                    time.sleep(0.01)
        {habit}
        runaway = hook(filter={{"x": "^(a+)+$"}})
        entries = catalog(a=hook("exit 3"), b=hook(":", stdin=True), c=hook("kill $$"), d=runaway)
        with Engine() as engine:
            print(codes(engine.session(entries).evaluate(ToolCall("t", {{"x": "a" * 50 + "!"}}))))
    """
    assert run(source, tmp_path) == ["[3, 0, 'signal', 'timeout']"]


def test_a_host_with_few_descriptors(tmp_path):
    source = """
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        with Engine() as engine:
            entries = catalog(a=hook("cat; exit 3", stdin=True, showOutput=True))
            sessions = [engine.session(entries) for _ in range(100)]
            hoard = []
            try:
                while True:
                    hoard.append(os.dup(1))
            except OSError:
                print(codes(sessions[0].evaluate(CALL)))
            try:
                Engine()
            except EngineError as error:
                print(error)
            for fd in hoard:
                os.close(fd)
            print({codes(pending.result())[0] for pending in [session.submit(CALL) for session in sessions]})
    """
    assert run(source, tmp_path) == ["['not-started']", "the Engine cannot start: Too many open files", "{3}"]


def test_use_after_fork_is_an_error_and_leaves_the_parent_alone(tmp_path):
    source = """
        with Engine() as engine:
            session = engine.session(catalog(a=hook("exit 3")))
            stuck = engine.session(STUCK).submit(CALL)
            pid_in(Path("pid"))
            if not os.fork():
                for use in (lambda: session.evaluate(CALL), lambda: engine.session(STUCK), stuck.result, engine.stats):
                    try:
                        use()
                    except EngineError as error:
                        print("fork" in str(error))
                with Engine() as own:
                    print(codes(own.session(session.catalog).evaluate(CALL)), flush=True)
                sys.exit()
            os.wait()
            print(codes(session.evaluate(CALL)), stuck.done())
    """
    assert run(source, tmp_path) == ["True"] * 4 + ["[3]", "[3] False"]


def test_several_engines_beside_the_hosts_own_pykka(tmp_path):
    source = """
        import asyncio, pykka
        class Exiting(HookActor):
            def decide(self, invocation):
                sys.exit()
        own = pykka.ThreadingActor.start()
        async def main():
            entries = catalog(a=hook(None, actor="x"), b=hook("exit 3"))
            async with Engine(actors={"x": Exiting}) as first, Engine(actors={"x": Exiting}) as second:
                print(codes(await first.session(entries, id="a").aevaluate(CALL)), own.is_alive())
                pykka.ActorRegistry.stop_all()
                await first.aclose()
                print(codes(await second.session(entries, id="a").aevaluate(CALL)))
        asyncio.run(main())
        print(threading.active_count(), children(os.getpid()))
    """
    assert run(source, tmp_path) == ["['error', 3] True", "['error', 3]", "1 []"]


def test_aclose_leaves_no_thread_even_if_its_own_is_slow_to_end(tmp_path):
    source = """
        import asyncio
        run = threading.Thread.run
        threading.Thread.run = lambda thread: (run(thread), time.sleep(0.05))
        async def main():
            await Engine().aclose()
            print([thread.name for thread in threading.enumerate()])
        asyncio.run(main())
    """
    assert run(source, tmp_path) == ["['MainThread']"]


def test_the_library_imports_nothing_heavy_and_names_the_platforms(tmp_path):
    source = """
        print([name for name in ("click", "asyncio", "hookit_actors._cli") if name in sys.modules])
        sys.platform = "win32"
        try:
            Engine()
        except EngineError as error:
            print(error)
    """
    assert run(source, tmp_path) == ["[]", "hookit-actors runs on Linux and macOS, not on win32"]


# Runs `work` again and again. The nth time, `blow` comes before the nth line of this package that the thread runs.
AT_EVERY_LINE = """
def at_every_line(set_up, work, blow):
    import itertools
    for target in itertools.count():
        state, lines = set_up(), itertools.count()
        def trace(frame, event, _):
            if "hookit_actors" not in frame.f_code.co_filename:
                return None
            # Python raises nothing between the end of a `with` block and the release of its lock.
            is_with = linecache.getline(frame.f_code.co_filename, frame.f_lineno).lstrip().startswith("with ")
            if event == "line" and not is_with and next(lines) == target:
                blow(state)
            return trace
        sys.settrace(trace)
        try:
            work(state)
        except (KeyboardInterrupt, EngineError):
            pass
        finally:
            sys.settrace(None)
        yield state
        if next(lines) <= target:
            return
import linecache
"""


@pytest.mark.slow
def test_ctrl_c_at_any_line_of_evaluate_leaves_nothing_pending(tmp_path):
    source = """
        def interrupt(_):
            raise KeyboardInterrupt
        class Quiet(Observer):
            def observe(self, record): ...
        with Engine(max_pending=2, observers=[Quiet]) as engine:
            session = engine.session(catalog(a=hook("false")))
            for event in (CALL, AgentSettled()):  # the caller's own thread answers the second
                tried = 0
                for _ in at_every_line(lambda: None, lambda _: session.evaluate(event), interrupt):
                    until(lambda: engine.stats().pending == 0)
                    assert codes(session.evaluate(CALL)) == [1]  # and it holds no share of max_pending
                    tried += 1
                print(tried > 30)
    """
    assert run(AT_EVERY_LINE + textwrap.dedent(source), tmp_path) == ["True", "True"]


@pytest.mark.slow
def test_a_signal_handler_may_close_the_engine_at_any_line(tmp_path):
    source = """
        class Waits(HookActor):
            def decide(self, invocation):
                return Future()
        from concurrent.futures import Future
        waiting = catalog(a=hook(None, actor="waits", timeout=60))
        def set_up():
            engine = Engine(actors={"waits": Waits})
            return engine, [engine.session(waiting).submit(CALL)]
        def work(state):
            with state[0].session(waiting) as session:
                state[1].append(session.submit(CALL))
                state[0].stats()
        def close(state):
            state[0].close()
            assert state[1][0].done()
            assert threading.active_count() == 1  # so no stage is left waiting for a lock
            closed.append(True)
        closed = []
        # An Evaluation that was interrupted on its way to the first stage uses up all of this.
        sys.modules["hookit_actors._engine.local"]._ABORT_TIMEOUT_SECONDS = 0.05
        for engine, submitted in at_every_line(set_up, work, close):
            engine.close()
            assert not any(pending.result(0) for pending in submitted)
        print(len(closed) > 100, threading.active_count())
    """
    assert run(AT_EVERY_LINE + textwrap.dedent(source), tmp_path) == ["True 1"]
