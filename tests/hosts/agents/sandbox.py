"""Runs a command in the new network and mount namespaces that `unshare` made for it.

    sandbox.py FOLDER COMMAND...

The network has only loopback, where the scripted model answers from FOLDER/script.json. FOLDER/etc stands in for /etc,
so the command can neither read nor write the machine's managed settings.
"""

import fcntl
import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import threading
from pathlib import Path

from model import Model

_SIOCSIFFLAGS = 0x8914
_IFF_UP = 1


def _isolate(etc):
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    with socket.socket() as control:
        fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH14x", b"lo", _IFF_UP))
    subprocess.run([shutil.which("mount", path=os.defpath), "--no-mtab", "--bind", etc, "/etc"], check=True)
    assert os.path.samefile(etc, "/etc")


def _main(folder, *command):
    _isolate(Path(folder, "etc"))
    script = json.loads(Path(folder, "script.json").read_text())
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C in a terminal is meant for the agent.
    with Path(folder, "requests.jsonl").open("w") as log, Model(script, log) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
