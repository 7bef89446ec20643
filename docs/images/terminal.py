"""Draws the manual's pictures from real output: `python docs/images/terminal.py`.

`stopped.txt` is a screen of Claude Code 2.1.358, captured under tmux with a scripted model.
"""

import html
import os
import pty
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).absolute().parent
EXAMPLES = HERE.parent / "examples"
COMMANDS = [
    "hookit run --config hookit.json events.jsonl",
    "hookit explain --config hookit.json --command 'cd api && timeout 9 cat ../.env'",
]
STYLES = {"1": "font-weight:bold", "2": "opacity:.6", "31": "fill:#ff7b72", "32": "fill:#56d364", "36": "fill:#79c0ff"}
STYLE_CODE = r"\x1b\[(\d+)m"


def spans(line):
    active = []
    for code, text in re.findall(rf"{STYLE_CODE}|([^\x1b]+)", line):
        if code == "0":
            active = []
        elif code in STYLES:
            active.append(STYLES[code])
        if text:
            yield f'<tspan style="{";".join(active)}">{html.escape(text)}</tspan>'


def terminal_lines(home):
    project = home / "shop"
    project.mkdir()
    for name in ("hookit.json", "events.jsonl"):
        shutil.copy(EXAMPLES / name, project)
    os.chdir(project)
    os.environ.update(PI_CODING_AGENT_DIR=str(home), NO_COLOR="")
    hookit = shutil.which("hookit", path=Path(sys.executable).parent)
    shown = bytearray()

    def read(terminal):
        data = os.read(terminal, 65536)
        shown.extend(data)
        return data

    for command in COMMANDS:
        shown += f"\x1b[36m$\x1b[0m \x1b[1m{command}\x1b[0m\n".encode()
        pty.spawn([hookit, *shlex.split(command)[1:]], read)
        shown += b"\n"
    return shown.decode().replace(str(home), "~").strip().splitlines()


def agent_lines():
    screen = (HERE / "stopped.txt").read_text().replace("⎿", "└")  # Many fonts lack the first.
    for line in screen.splitlines():
        is_reason = "Reason:" in line
        yield f"\x1b[31m{line}\x1b[0m" if is_reason else line


def draw(name, lines):
    width = 32 + 8 * max(len(re.sub(STYLE_CODE, "", line)) for line in lines)
    height = 24 + 18 * len(lines)
    rows = [f'<text x="16" y="{26 + 18 * row}">{"".join(spans(line))}</text>' for row, line in enumerate(lines) if line]
    (HERE / name).write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" xml:space="preserve" '
        'fill="#e6edf3" font-family="ui-monospace,Menlo,DejaVu Sans Mono,monospace" font-size="13">\n'
        '<rect width="100%" height="100%" rx="8" fill="#0d1117"/>\n' + "\n".join(rows) + "\n</svg>\n"
    )


with tempfile.TemporaryDirectory() as directory:
    draw("terminal.svg", terminal_lines(Path(directory).resolve()))
draw("stopped.svg", list(agent_lines()))
