"""A `command_prefix` that confines a session's commands to its workspace. It needs Linux and bubblewrap."""

from pathlib import Path


def sandbox(workspace: Path, bwrap: str = "/usr/bin/bwrap") -> list[str | Path]:
    prefix: list[str | Path] = [bwrap, "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    for folder in ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives"):
        prefix += ["--ro-bind-try", folder, folder]
    prefix += ["--proc", "/proc", "--remount-ro", "/proc", "--tmpfs", "/tmp"]
    prefix += ["--dev", "/dev", "--dev-bind", "/dev/null", "/dev/tty"]  # keeps it off the host's terminal
    return [*prefix, "--bind", workspace, workspace, "--chdir", workspace, "--"]
