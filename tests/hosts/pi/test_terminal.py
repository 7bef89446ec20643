"""Pi's TUI, in a real terminal."""

import json

import pytest

from tests.hosts.pi.driver import bash
from tests.support import ROOT, alive, children, hook, pid_in, until

pytestmark = pytest.mark.usefixtures("tmux")
RETITLE = "\x1b]2;taken\x07"


def test_the_panel_searches_switches_reloads_and_approves(pi):
    hooks = {
        "push": hook("false", filter={"command": "pushed"}, description="History stays"),
        "lint": hook(f"true {RETITLE}", "turn_end", default=False, description=RETITLE),
        "careful": {"description": "Our usual set", "preset": ["local/lint", "acme/policies/gone"]},
    }
    pi.hooks(**hooks)
    pi.project_hooks(**{f"p{number}": hook() for number in range(12)})
    terminal = pi.terminal()
    terminal.wait("hooks: 1 of 2 enabled, project file awaits approval")
    terminal.submit("/hooks")
    terminal.wait("● local/push", "○ local/lint", "History stays", "true \\x1b]2;taken\\x07", "source:   local, in")

    terminal.press("Tab")
    terminal.wait("esc back", '"command": "pushed"', gone=["Search:"])
    terminal.press("Escape")
    terminal.wait("Search:")
    terminal.type("usual")
    terminal.wait("local/lint, acme/policies/gone (missing)", gone=["local/push"])
    terminal.press("Enter", "C-u")
    terminal.wait("◐ local/lint", "on by local/careful", "hooks: 2 of 2 enabled", "this session's own choice")
    terminal.press("Space", "Down")
    terminal.wait("○ local/push", "→ ◐ local/lint", "hooks: 1 of 2")
    terminal.press("Escape")
    terminal.wait(gone=["Search:"])
    pi.script([bash("touch pushed")])
    terminal.submit("go")
    terminal.wait("All done.")
    assert pi.made("pushed")

    pi.hooks(**hooks, fresh=hook())
    terminal.submit("/hooks")
    terminal.wait("Search:")
    terminal.press("C-r")
    terminal.wait("○ local/fresh")
    terminal.press("C-d")
    terminal.wait("● local/fresh", "● local/push", "by the defaults")

    terminal.press("C-a")
    terminal.wait("local/p0", "read to the end", gone=["local/p11"])
    terminal.press("y", "Space", "Space")
    terminal.wait("local/p11", "y approve")
    terminal.press("y")
    terminal.wait("Approved: 14 of 15 enabled", gone=["awaits approval"])
    assert "taken" not in terminal.title()


def test_a_report_expands_a_question_is_asked_and_ctrl_c_quits(pi):
    pi.hooks(
        **{f"guard{RETITLE}": hook("false", filter={"path": "^key$"}, description=RETITLE)},
        ask=hook(None, actor="ask", filter={"command": "asked"}, timeout=600, description=f"May it? {RETITLE}"),
        brief=hook(None, actor="ask", filter={"command": "late"}, timeout=0.5, description="Too slow?"),
        stuck=hook("echo $$ >pid; exec sleep 600", filter={"command": "stuck"}, timeout=600),
    )
    pi.script([["edit", {"path": "key", "edits": []}], bash("touch asked"), bash("touch late")])
    terminal = pi.terminal(size=(100, 70))
    terminal.wait("hooks: 4 of 4 enabled")
    terminal.submit("go")
    terminal.wait("May it?", "command: touch asked")
    terminal.press("Enter")
    terminal.wait("✗ hooks · 3 tool calls · 1 passed · 2 failed", "All done.", gone=["✓ local/ask", "→ Yes"])
    assert [pi.made("asked"), pi.made("late")] == [True, False]
    terminal.press("C-o")
    terminal.wait("tool_call bash (call 2)", "✓ local/ask", "✗ local/guard\\x1b]2;taken\\x07")
    assert "taken" not in terminal.title()

    pi.script([bash("stuck")])
    terminal.submit("go")
    family = [pid_in(pi.project / "pid"), terminal.pid, *children(terminal.pid)]
    terminal.press("C-c", "C-c")
    until(lambda: not any(map(alive, family)))


def test_a_stored_transcript_keeps_its_choice_and_shows_its_reports(pi):
    sample = (ROOT / "tests/formats/pi-transcript.jsonl").read_text()
    lines = [sample.replace('"cwd":"/"', f'"cwd":{json.dumps(str(pi.project))}')]
    damaged = [("hookit-config", {"enabledEntries": [1]}), ("hookit-config", None), ("hookit-execution", {"new": 1})]
    for number, (kind, data) in enumerate(damaged, 6):
        place = {"id": f"{number:08}", "parentId": f"{number - 1:08}", "timestamp": "2026-12-25T18:01:00.000Z"}
        lines.append(json.dumps({"type": "custom", "customType": kind, "data": data, **place}) + "\n")
    (pi.home / "old.jsonl").write_text("".join(lines))
    catalog = {"local": {"usual": hook()}, "acme/policies": {"no-secrets": hook(default=False)}}
    (pi.agent_dir / "hookit.json").write_text(json.dumps(catalog))

    terminal = pi.terminal("--session", pi.home / "old.jsonl", size=(100, 60))
    wave = "✗ hooks · 2 tool calls · 2 passed · 1 failed · 1 Action · 1.2 s"
    terminal.wait(wave, "✓ hooks · turn_end · 1 passed · 42 ms", "cannot show", "hooks: 1 of 2")
    terminal.press("C-o")
    terminal.wait("→ local/coach  asks for message on pass, reacting to local/usual (block)", "turn_end 0")
    terminal.submit("/hooks")
    terminal.wait("○ local/usual", "● acme/policies/no-secrets")


def test_stored_reports_show_answers_changes_and_warnings(pi):
    sample = (ROOT / "tests/formats/pi-transcript-answers.jsonl").read_text()
    (pi.home / "old.jsonl").write_text(sample.replace('"cwd":"/"', f'"cwd":{json.dumps(str(pi.project))}'))
    terminal = pi.terminal("--session", pi.home / "old.jsonl")
    wave = "2 tool calls · 1 made a change · 1 allowed by the user · 1 not enforced · 1 failed · 900 ms"
    terminal.wait(wave, "✓ hooks · session_start · 1 passed · 12 ms")
