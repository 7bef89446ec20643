"""Releasing this tree, and installing it as a user does. Dependencies come from a folder, so no registry is reached."""

import os
import re
import shutil
import subprocess
import sys

from tests.support import ROOT, unpack_last_release

TOOLS = ROOT / ".venv/installers/bin"
WHEELS = ROOT / ".venv/installers/wheels"
PYTHON = os.path.realpath(sys.executable)


def _environment(home):
    settings = home / "uv.toml"
    settings.write_text(f'no-index = true\nfind-links = ["{WHEELS}"]\npython-downloads = "never"\n')
    return {
        "HOME": str(home),
        "PATH": os.defpath,
        "GIT_ALLOW_PROTOCOL": "file",
        "GIT_CONFIG_NOSYSTEM": "1",
        "UV_CONFIG_FILE": str(settings),
        "UV_PYTHON": PYTHON,
        "PIPX_DEFAULT_PYTHON": PYTHON,
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(WHEELS),
    }


def run(home, *command, cwd=None):
    """Run git, uv or pipx for the user with this home."""
    program = shutil.which(command[0], path=f"{TOOLS}:{os.defpath}")
    options = {"env": _environment(home), "cwd": cwd or home, "capture_output": True, "text": True}
    done = subprocess.run([program, *map(str, command[1:])], **options)
    assert done.returncode == 0, done.stdout + done.stderr


def source_files():
    """What a commit of the working tree would hold."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return [name for name in names if (ROOT / name).is_file()]


class Release:
    """A copy of the working tree with a version of its own, and its wheel."""

    def __init__(self, folder, version):
        self.version = version
        self.tree = folder / "tree"
        for name in source_files():
            (self.tree / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, self.tree / name)
        project = self.tree / "pyproject.toml"
        project.write_text(re.sub(r'(?m)^version = ".*"', f'version = "{version}"', project.read_text()))
        run(folder, "uv", "build", "--out-dir", folder, self.tree)  # by way of the source distribution
        (self.wheel,) = folder.glob("*.whl")


class LastRelease:
    """The last release, as it was."""

    version = "0.2.0"

    def __init__(self, folder):
        self.tree = unpack_last_release(folder / "tree")


class Installation:
    """What uv or pipx installs into a home: from a wheel, a git URL or a clone."""

    def __init__(self, home, installer, origin):
        self.command = home / ".local/bin/hookit"
        self._home = home
        self._installer = ["uv", "tool"] if installer == "uv" else ["pipx"]
        self._origin = origin
        self._repository = home / "hookit-actors"

    def install(self, release):
        self._run("install", self._publish(release))

    def upgrade(self, release):
        source = self._publish(release)
        if self._origin == "wheel":
            self._run("install", "--force", source)
        else:
            self._run("upgrade", "hookit-actors")

    def reinstall(self, release):
        self.uninstall()
        self.install(release)

    def uninstall(self):
        self._run("uninstall", "hookit-actors")

    def _run(self, *arguments):
        run(self._home, *self._installer, *arguments)

    def _publish(self, release):
        """Returns what the user names in order to install it."""
        if self._origin == "wheel":
            return release.wheel
        if self._repository.exists():
            run(self._home, "git", "rm", "-r", "--quiet", ".", cwd=self._repository)
        shutil.copytree(release.tree, self._repository, dirs_exist_ok=True, copy_function=shutil.copy)
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for arguments in (["init"], ["add", "--all"], [*author, "commit", "--allow-empty", "-m", release.version]):
            run(self._home, "git", *arguments, cwd=self._repository)
        return f"git+{self._repository.as_uri()}" if self._origin == "git" else self._repository
