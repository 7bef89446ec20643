import json
import os
import signal
import subprocess

import psutil
import pytest

from tests.support import CALL, HOOKIT, ROOT, alive, hook, hookit, pid_in, until, write_catalog

LINE = json.dumps(CALL.to_dict())


def line(**more):
    return json.dumps({**CALL.to_dict(), **more}) + "\n"


def verdicts(done):
    assert b"Traceback" not in os.fsencode(done.stderr)
    parsed = map(json.loads, done.stdout.splitlines())
    return [each["error"] if "error" in each else each["eventOutcomes"][0]["outcome"] for each in parsed]


@pytest.fixture
def config(tmp_path):
    return lambda **entries: ["--config", write_catalog(tmp_path / "hookit.json", **entries), "--cwd", tmp_path]


def start(*arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([HOOKIT, "run", "--json", *arguments], text=True, bufsize=1, **pipes)


def test_recorded_pi_events_replay_as_they_are(config):
    entries = config(a=hook("false", filter={"command": "^touch BLOCKME"}), b=hook("false", "session_before_fork"))
    done = hookit("run", "--json", *entries, ROOT / "tests/data/pi-events.jsonl")
    assert (done.returncode, len(verdicts(done))) == (1, 59)
    assert sorted(each for each in verdicts(done) if each != "pass") == ["block"] * 2 + ["cancel"] * 3


def test_sessions_run_side_by_side_and_print_in_input_order(config, tmp_path):
    shell = "test $PI_SESSION_ID = b || until test -e b; do sleep 0.01; done; echo $PI_TOOL_CALL_ID >> $PI_SESSION_ID"
    events = [line(session="a", toolCallId="1"), line(session="a", toolCallId="2"), line(session="b")]
    done = hookit(
        "run", "--json", *config(a=hook(shell + "; test $PI_SESSION_ID = a", timeout=30)), input="".join(events)
    )
    assert verdicts(done) == ["pass", "pass", "block"]
    assert (tmp_path / "a").read_text() == "1\n2\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_events_as_people_save_them(config, encoding):
    text = f"\r\n{LINE}\r\n  \r\n\ufeff" + LINE.replace("ls", "é\u2028")
    done = hookit("run", "--json", *config(a=hook("false", filter={"command": "^é"})), input=text.encode(encoding))
    assert verdicts(done) == ["pass", "block"]


def test_each_bad_line_is_named_and_the_rest_go_on(config):
    bad = {
        f"[{LINE}]": "JSON array",
        "{": "spread over several lines",
        '{"event": tool_call}': "column 11",
        "// why": "a comment",
        "7": "must be an object",
        LINE.replace('"ls"', "NaN"): "NaN",
        LINE.replace('"ls"', "9" * 5000): "digits",
        LINE.replace('"ls"', "[" * 300 + "]" * 300): "200 deep",
        LINE.replace('"ls"', "[" * 300_000): "200 deep",
        LINE.replace("ls", "x" * 2**25): "32 MiB",
        LINE.replace("ls", "\udce9"): "not UTF-8",
        line(session=1).strip(): "session: must be a string",
        line(context=[]).strip(): "context: must be an object",
    }
    done = hookit("run", "--json", *config(a=hook()), input=os.fsencode("\n".join([*bad, LINE])))
    *errors, last = verdicts(done)
    assert (done.returncode, last) == (2, "pass")
    for number, (error, says) in enumerate(zip(errors, bad.values(), strict=True), 1):
        assert (error["line"], says in error["message"]) == (number, True), error


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--enable", "local/b"], 'did you mean "local/a"'),
        (["--config", "gone.json"], "gone.json: cannot be read"),
        (["--cwd", "gone"], "does not exist"),
        (["gone.jsonl"], "gone.jsonl: No such file"),
        (["--audit", "gone/log"], "No such file"),
        (["--actor", "x"], "NAME=module:Class"),
        (["--actor", "x=gone:X"], "cannot be imported"),
        (["--observer", "builtins:dict"], "which is no Observer"),
    ],
)
@pytest.mark.slow
def test_bad_usage(config, tmp_path, arguments, says):
    done = hookit("run", *config(a=hook()), *arguments, input=LINE, cwd=tmp_path)
    assert (done.returncode, done.stdout, says in done.stderr, "Traceback" in done.stderr) == (2, "", True, False)


def test_without_config_it_says_why_nothing_runs(tmp_path):
    write_catalog(tmp_path / ".pi/hookit.json", a=hook("exit 1"))
    done = hookit("run", input=LINE, cwd=tmp_path)
    assert (done.returncode, "not approved" in done.stderr, "No Hook is enabled" in done.stderr) == (0, True, True)
    hookit("trust", "--yes", cwd=tmp_path)
    done = hookit("run", input=LINE, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "")


def test_actors_observers_and_audit(config, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from hookit_actors import *\n"
        "class No(HookActor):\n    def decide(self, _): return Decision.fail('No.')\n"
        "class Note(Observer):\n    def observe(self, record): open('seen', 'w').write(record.session_id)\n"
    )
    flags = ["--actor", "no=mine:No", "--observer", "mine:Note", "--audit", "audit"]
    done = hookit("run", "--json", *config(a=hook(None, actor="no")), *flags, input=line(session="s"), cwd=tmp_path)
    assert (verdicts(done), (tmp_path / "seen").read_text()) == (["block"], "s")
    assert json.loads((tmp_path / "audit").read_text())["outcome"] == "block"


def test_output_for_people_shows_text_as_text(config):
    entry = hook(r"printf '\033[2J'; exit 1", showOutput=True, description="a\x1b]0;title\x07")
    done = hookit("run", *config(**{"a\rb": entry}), input=line(input={"command": "\x9b1m\ud800"}, session="\n"))
    assert all(character.isprintable() or character == "\n" for character in done.stdout)
    assert all(text in done.stdout for text in (r"\x1b[2J", r"local/a\rb", r"\x9b1m\ud800", "1 Event in", "1 block"))


@pytest.mark.parametrize(("ending", "status"), [("ctrl-c", 130), ("pipe", 141), ("term", -signal.SIGTERM)])
def test_it_ends_cleanly_and_leaves_no_hook_behind(config, tmp_path, ending, status):
    entries = config(
        gated=hook("until test -e go; do sleep 0.01; done", filter={"toolName": "gated"}, timeout=60),
        stuck=hook("echo $$ > pid; exec sleep 60", filter={"toolName": "stuck"}, timeout=60),
    )
    with start(*entries) as process:
        process.stdin.write(line(toolName="gated") + line(toolName="stuck", session="b"))
        pid = pid_in(tmp_path / "pid")
        if ending == "pipe":
            process.stdout.close()
            (tmp_path / "go").touch()
        else:
            process.send_signal(signal.SIGINT if ending == "ctrl-c" else signal.SIGTERM)
        assert (process.wait(20), process.stderr.read()) == (status, "")
    until(lambda: not alive(pid), seconds=3)


@pytest.mark.slow
def test_it_streams_in_flat_memory(config):
    with start(*config(a=hook("false"))) as process:

        def memory_after(batches):
            for _ in range(batches):
                process.stdin.write(line(input={"text": "x" * 4000}) * 10)
                assert all("block" in process.stdout.readline() for _ in range(10))
            return psutil.Process(process.pid).memory_info().rss

        warm = memory_after(50)
        assert memory_after(400) - warm < 4 * 2**20
