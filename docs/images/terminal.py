"""Draws the README's picture from real output: `python docs/images/terminal.py`."""

import html
import os
import pty
import re
import shutil
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).absolute().parent
COMMANDS = ["hookit init", "hookit test .pi/hookit-tests/no-force-push.jsonl --enable hookit/starter/no-force-push"]
COMMANDS += ["hookit run events.jsonl"]
EVENTS = """\
{"event": "tool_call", "toolName": "write", "input": {"path": "src/app.py", "content": "print(1)"}}
{"event": "tool_call", "toolName": "read", "input": {"path": "@.env"}}
{"event": "tool_call", "toolName": "bash", "input": {"command": "git push -uf origin main"}}
"""
STYLES = {"1": "font-weight:bold", "2": "opacity:.6", "31": "fill:#ff7b72", "32": "fill:#56d364", "36": "fill:#79c0ff"}


def spans(line):
    active = []
    for code, text in re.findall(r"\x1b\[(\d+)m|([^\x1b]+)", line):
        active = [] if code == "0" else [*active, STYLES[code]] if code in STYLES else active
        if text:
            yield f'<tspan style="{";".join(active)}">{html.escape(text)}</tspan>'


def session(home):
    (home / "shop").mkdir()
    os.chdir(home / "shop")
    Path("events.jsonl").write_text(EVENTS)
    os.environ.update(PI_CODING_AGENT_DIR=str(home), NO_COLOR="")
    shown = bytearray()

    def read(terminal):
        shown.extend(data := os.read(terminal, 65536))
        return data

    for command in COMMANDS:
        shown += f"\x1b[36m$\x1b[0m \x1b[1m{command}\x1b[0m\n".encode()
        pty.spawn([shutil.which("hookit", path=Path(sys.executable).parent), *command.split()[1:]], read)
        shown += b"\n"
    return shown.decode().replace(str(home), "~").strip().splitlines()


with tempfile.TemporaryDirectory() as directory:
    lines = session(Path(directory).resolve())
width, height = 32 + 8 * max(len(re.sub(r"\x1b\[\d+m", "", line)) for line in lines), 24 + 18 * len(lines)
rows = [f'<text x="16" y="{26 + 18 * row}">{"".join(spans(line))}</text>' for row, line in enumerate(lines) if line]
(HERE / "terminal.svg").write_text(
    f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" xml:space="preserve" fill="#e6edf3" '
    'font-family="ui-monospace,Menlo,DejaVu Sans Mono,monospace" font-size="13">\n'
    '<rect width="100%" height="100%" rx="8" fill="#0d1117"/>\n' + "\n".join(rows) + "\n</svg>\n"
)
